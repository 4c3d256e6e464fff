#include "weft/sim/disk/contents.h"

#include <algorithm>

namespace weft::sim {
namespace {

// Past so many, the oldest is written back, as a kernel does with too many dirty pages.
constexpr std::size_t kMostUnsynced = 65'536;

// Calls visit(index, offset in the sector, the part of `bytes`) for each sector that they span.
template <class Byte, class Visit>
void for_each_sector(std::span<Byte> bytes, std::uint64_t offset, Visit visit) {
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), kSectorSize - offset % kSectorSize);
    visit(offset / kSectorSize, offset % kSectorSize, bytes.first(count));
    bytes = bytes.subspan(count);
    offset += count;
  }
}

}  // namespace

Contents::Sector Contents::Image::copy_of(std::uint64_t index) const {
  const auto found = sectors.find(index);
  return found != sectors.end() ? *found->second : Sector();
}

void Contents::Image::cut(std::uint64_t new_size) {
  size = new_size;
  sectors.erase(sectors.lower_bound((size + kSectorSize - 1) / kSectorSize), sectors.end());
  const auto last = sectors.find(size / kSectorSize);
  if (last == sectors.end()) return;
  auto sector = std::make_shared<Sector>(*last->second);
  std::ranges::fill(std::span(*sector).subspan(size % kSectorSize), std::byte());
  last->second = std::move(sector);
}

std::size_t Contents::read(std::span<std::byte> into, std::uint64_t offset) const {
  into = into.first(std::min<std::uint64_t>(into.size(), size() - std::min(offset, size())));
  for_each_sector(into, offset, [&](std::uint64_t index, std::size_t start, auto part) {
    std::ranges::copy_n(cached_.copy_of(index).begin() + start, part.size(), part.begin());
  });
  return into.size();
}

void Contents::write(std::span<const std::byte> bytes, std::uint64_t offset) {
  for_each_sector(bytes, offset, [&](std::uint64_t index, std::size_t start, auto part) {
    auto sector = std::make_shared<Sector>(cached_.copy_of(index));
    std::ranges::copy(part, sector->begin() + start);
    log(Change::Kind::write, index, cached_.sectors[index] = std::move(sector));
    // The size follows the data, so a crash can leave it in the middle of a write.
    resize(std::max(size(), index * kSectorSize + start + part.size()));
  });
}

void Contents::resize(std::uint64_t new_size) {
  if (new_size == size()) return;
  const bool grows = new_size > size();
  if (!grows) cached_.cut(new_size);
  cached_.size = new_size;
  log(grows ? Change::Kind::grow : Change::Kind::shrink, new_size);
}

void Contents::log(Change::Kind kind, std::uint64_t number, SectorPointer sector) {
  unsynced_.push_back({kind, ++changes_made_, number, std::move(sector)});
  if (unsynced_.size() > kMostUnsynced) sync(unsynced_.front().mark);
}

void Contents::make_durable(const Change& change) {
  if (change.kind == Change::Kind::write) durable_.sectors[change.number] = change.sector;
  if (change.kind == Change::Kind::grow) durable_.size = change.number;
  if (change.kind == Change::Kind::shrink) durable_.cut(change.number);
}

void Contents::sync(Mark mark) {
  for (; !unsynced_.empty() && unsynced_.front().mark <= mark; unsynced_.pop_front()) {
    make_durable(unsynced_.front());
  }
}

void Contents::fail_sync(Mark mark, Dice& dice) {
  const bool cache_forgets = dice.roll(2) != 0;
  std::erase_if(unsynced_, [&](const Change& change) {
    if (change.kind != Change::Kind::write || change.mark > mark) return false;
    const auto cached = cached_.sectors.find(change.number);
    if (cache_forgets && cached != cached_.sectors.end() && cached->second == change.sector) {
      cached->second = std::make_shared<Sector>(durable_.copy_of(change.number));
    }
    return true;
  });
  cached_.cut(cached_.size);
}

bool Contents::lose_power(Dice& dice) {
  const Image before = unsynced_.empty() ? Image() : cached_;
  const bool had_unsynced = !unsynced_.empty();
  enum Survivors : std::uint8_t { kNone, kAll, kSome };
  // Half of the time, some.
  const unsigned survivors = std::min<unsigned>(dice.roll(unsynced_.empty() ? 1 : 4), kSome);
  if (survivors == kAll) sync(mark());
  if (survivors == kSome) {
    const auto is_resize = [](const Change& change) { return change.kind != Change::Kind::write; };
    std::size_t resizes = std::ranges::count_if(unsynced_, is_resize);
    if (dice.roll(2) != 0) resizes = dice.roll(resizes);
    for (const Change& change : unsynced_) {
      // What was written after a truncation is in other blocks than those before it.
      if (change.kind == Change::Kind::shrink && resizes == 0) break;
      if (is_resize(change) ? resizes == 0 : dice.roll(2) != 0) continue;
      resizes -= is_resize(change) ? 1 : 0;
      make_durable(change);
    }
  }
  unsynced_.clear();
  durable_.cut(durable_.size);
  cached_ = durable_;
  return had_unsynced &&
         (before.size != size() || std::ranges::any_of(before.sectors, [this](const auto& sector) {
            return *sector.second != cached_.copy_of(sector.first);
          }));
}

void Contents::flip_bit(std::uint64_t offset, unsigned bit) {
  const std::uint64_t index = offset / kSectorSize;
  const auto flipped = [&](Sector sector) {
    sector[offset % kSectorSize] ^= std::byte{1} << bit;
    return std::make_shared<Sector>(sector);
  };
  for (Image* image : {&cached_, &durable_}) {
    if (offset < image->size) image->sectors[index] = flipped(image->copy_of(index));
  }
  for (Change& change : unsynced_) {
    if (change.sector != nullptr && change.number == index) change.sector = flipped(*change.sector);
  }
}

}  // namespace weft::sim
