#include "weft/sim/disk/disk.h"

#include <climits>

#include "weft/sim/world.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;
using Kind = Operation::Kind;

// As on ext4.
constexpr std::uint64_t kLargestFile = (std::uint64_t{1} << 44U) - 4096;
constexpr std::uint64_t kSizeOfADirectory = 4096;

bool is_sync(Kind kind) {
  return kind == Kind::sync || kind == Kind::sync_data || kind == Kind::sync_directory;
}

bool is_misaligned(const OpenFile& file, std::span<const std::byte> memory, std::uint64_t offset) {
  return file.options.direct && !memory.empty() &&
         (reinterpret_cast<std::uintptr_t>(memory.data()) | memory.size() | offset) % kSectorSize !=
             0;
}

// Where a write may be cut short. By default it is not.
std::span<const std::byte> first_pages_of(std::span<const std::byte> bytes, Dice& dice) {
  constexpr std::size_t kPage = 4096;
  const std::size_t pages = dice.roll((bytes.size() + kPage - 1) / kPage);
  return pages == 0 ? bytes : bytes.first(pages * kPage);
}

}  // namespace

void OpenFile::submit(Operation& operation) { disk_.submit(operation, this); }
void OpenFile::cancel(Operation& operation) { disk_.cancel(operation); }

void OpenFile::close() {
  if (inode->locked_by == this) inode->locked_by = nullptr;
}

Result<> OpenFile::try_lock() {
  if (inode->locked_by != nullptr && inode->locked_by != this) return refuse(EBUSY);
  inode->locked_by = this;
  return {};
}

void Disk::submit(Operation& operation, OpenFile* file) { begin(operation, file, 0); }

void Disk::begin(Operation& operation, OpenFile* file, int written) {
  constexpr unsigned kDoublings = 8;
  const auto job = in_flight_.insert(
      in_flight_.end(), {&operation, file, file != nullptr ? file->inode->contents.mark() : 0,
                         names.mark(), written});
  const Clock::duration least = is_sync(operation.kind) || written != 0 ? 200us : 20us;
  world().timeline.after(dice_.draw_time(Stream::disk, least, kDoublings), [this, job] {
    if (Operation* due = job->operation) {
      const int result = due->is_cancelled && job->written == 0 ? -ECANCELED : perform(*job);
      const bool is_write = due->kind == Kind::write || due->kind == Kind::append;
      const bool needs_sync =
          is_write && result > 0 && job->written == 0 && job->file->options.sync_writes;
      needs_sync ? begin(*due, job->file, result) : complete(*due, result);
    }
    in_flight_.erase(job);
  });
}

// Usually it has begun, and goes on.
void Disk::cancel(Operation& operation) { operation.is_cancelled = dice_.roll(2) != 0; }

void Disk::settle() {
  for (Job& job : in_flight_) {
    Operation* operation = job.operation;
    if (operation != nullptr && !operation->is_cancelled && dice_.roll(2) != 0) {
      operation->source = first_pages_of(operation->source, dice_);
      perform(job);
    }
    job.operation = nullptr;
  }
}

void Disk::lose_power() {
  for (const std::string& loss : names.lose_power(dice_))
    world().tell(machine_.options.name + " loses " + loss);
}

void Disk::set_free_space(std::uint64_t bytes) {
  free_space_ = std::min(bytes, kEndless);
  shortage_ = kEndless;
}

int Disk::perform(const Job& job) {
  Operation& operation = *job.operation;
  if (job.file == nullptr) return perform_on_path(job);
  Inode& inode = *job.file->inode;
  if (job.written != 0) {
    const int synced = sync(job, inode);
    return synced < 0 ? synced : job.written;
  }
  switch (operation.kind) {
    case Kind::read:
      return read(operation, *job.file);
    case Kind::write:
    case Kind::append:
      return write(operation, *job.file);
    case Kind::truncate:
    case Kind::allocate:
      return resize(operation, *job.file);
    case Kind::size:
      operation.length = inode.is_directory() ? kSizeOfADirectory : inode.contents.size();
      return 0;
    default:
      return sync(job, inode);
  }
}

int Disk::perform_on_path(const Job& job) {
  Operation& operation = *job.operation;
  switch (operation.kind) {
    case Kind::open:
      return open(operation);
    case Kind::rename:
    case Kind::rename_new:
      return reclaim(
          names.rename(operation.path, operation.new_path, operation.kind == Kind::rename));
    case Kind::remove_file:
      return reclaim(names.remove_file(operation.path));
    case Kind::remove_directory:
      return reclaim(names.remove_directory(operation.path));
    case Kind::make_directory:
      return reclaim(names.make(operation.path, Inode::Kind::directory));
    default:
      break;
  }
  const Result<InodePointer> directory = names.find(operation.path);
  if (!directory) return -directory.error().value();
  if (!(*directory)->is_directory()) return -ENOTDIR;
  if (operation.kind == Kind::sync_directory) return sync(job, **directory);
  std::string listing;
  for (const auto& [name, inode] : (*directory)->entries) listing.append(name).push_back('\0');
  operation.path = {};  // It is in the buffer.
  operation.buffer = Buffer(listing);
  return 0;
}

int Disk::reclaim(const Result<InodePointer>& removed) {
  if (!removed) return -removed.error().value();
  if (*removed != nullptr) free_space_ += (*removed)->extents.cut(0);
  return 0;
}

int Disk::open(const Operation& operation) {
  if (!Descriptors::has_room(machine_.process())) return -EMFILE;
  const Result<InodePointer> inode = names.open(operation.path, operation.options);
  if (!inode) return -inode.error().value();
  if (operation.options.truncate) {
    reclaim(inode);
    (*inode)->contents.resize(0);
  }
  return world().descriptors.add(std::make_shared<OpenFile>(*this, *inode, operation.options),
                                 machine_.process());
}

int Disk::read(const Operation& operation, const OpenFile& file) {
  if (file.inode->is_directory() && !operation.destination.empty()) return -EISDIR;
  Contents& contents = file.inode->contents;
  const auto into =
      operation.destination.first(std::min(operation.destination.size(), detail::kLongestTransfer));
  if (into.empty() || operation.offset >= contents.size()) return 0;
  if (is_misaligned(file, into, operation.offset)) return -EINVAL;
  if (auto blow = world().saboteur.strike(machine_, dice_, Fault::disk_error | Fault::bit_flip)) {
    if (blow->fault == Fault::disk_error) return -EIO;
    const std::size_t count = std::min(into.size(), contents.size() - operation.offset);
    const std::uint64_t offset = operation.offset + blow->dice.roll(count);
    contents.flip_bit(offset, blow->dice.roll(CHAR_BIT));
  }
  return static_cast<int>(contents.read(into, operation.offset));
}

// How far towards `end` there is any.
std::uint64_t Disk::find_space(const Inode& file, std::uint64_t start, std::uint64_t end) {
  if (file.extents.reach(start, end, 0) == end) return end;
  if (auto blow = world().saboteur.strike(machine_, dice_, Fault::disk_full)) {
    shortage_ = blow->dice.roll(kSectorSize);
    Saboteur::undo_later(*blow, [this, number = ++shortages_] {
      if (number == shortages_) shortage_ = kEndless;
    });
  }
  return file.extents.reach(start, end, std::min(free_space_, shortage_));
}

void Disk::take_space(Inode& file, std::uint64_t start, std::uint64_t end) {
  const std::uint64_t taken = file.extents.add(start, end);
  free_space_ -= taken;
  shortage_ -= taken;
}

int Disk::write(const Operation& operation, const OpenFile& file) {
  if (!detail::writes(file.options)) return -EBADF;
  Contents& contents = file.inode->contents;
  const std::uint64_t size = contents.size();
  const std::uint64_t offset = operation.kind == Kind::append ? size : operation.offset;
  if (operation.source.empty()) return 0;
  if (offset >= kLargestFile) return -EFBIG;
  if (is_misaligned(file, operation.source, offset)) return -EINVAL;

  std::uint64_t end =
      std::min(offset + std::min(operation.source.size(), detail::kLongestTransfer), kLargestFile);
  end = find_space(*file.inode, offset, end);
  if (file.options.direct) end -= end % kSectorSize;
  if (end <= offset) return -ENOSPC;
  const auto bytes = operation.source.first(end - offset);
  // With one sector, a file has nowhere else for a write to land.
  const std::uint64_t sectors = (std::max(size, end) + kSectorSize - 1) / kSectorSize;
  auto blow = world().saboteur.strike(
      machine_, dice_,
      sectors > 1 ? Fault::disk_error | Fault::misdirected_write : Fault::disk_error);
  if (blow && blow->fault == Fault::disk_error) {
    const auto written = first_pages_of(bytes, blow->dice);
    if (written.size() == bytes.size()) return -EIO;
    take_space(*file.inode, offset, offset + written.size());
    contents.write(written, offset);
    return -EIO;
  }
  take_space(*file.inode, offset, end);
  if (blow) {
    contents.resize(std::max(size, end));
    const std::uint64_t sector =
        (offset / kSectorSize + 1 + blow->dice.roll(sectors - 1)) % sectors;
    const std::uint64_t stray =
        std::min(sector * kSectorSize + offset % kSectorSize, contents.size());
    contents.write(bytes.first(std::min(bytes.size(), contents.size() - stray)), stray);
  } else {
    contents.write(bytes, offset);
  }
  return static_cast<int>(bytes.size());
}

int Disk::sync(const Job& job, Inode& inode) {
  if (auto blow = world().saboteur.strike(machine_, dice_, Fault::sync_failure)) {
    inode.contents.fail_sync(job.contents_mark, blow->dice);
    ++inode.failed_syncs;
    if (job.file == nullptr) return -EIO;
  } else {
    inode.is_directory() ? names.sync(inode, job.names_mark)
                         : inode.contents.sync(job.contents_mark);
  }
  return job.file == nullptr ||
                 std::exchange(job.file->failures_heard, inode.failed_syncs) == inode.failed_syncs
             ? 0
             : -EIO;
}

int Disk::resize(const Operation& operation, const OpenFile& file) {
  const bool allocates = operation.kind == Kind::allocate;
  if (allocates && operation.length == 0) return -EINVAL;
  if (!detail::writes(file.options)) return allocates ? -EBADF : -EINVAL;
  Contents& contents = file.inode->contents;
  const std::uint64_t size = contents.size();
  const std::uint64_t wanted =
      allocates ? std::max(size, operation.offset + operation.length) : operation.length;
  if (wanted > kLargestFile) return -EFBIG;
  if (allocates) {
    const std::uint64_t end = operation.offset + operation.length;
    if (find_space(*file.inode, operation.offset, end) != end) return -ENOSPC;
    take_space(*file.inode, operation.offset, end);
  }
  free_space_ += file.inode->extents.cut(wanted);
  contents.resize(wanted);
  return 0;
}

}  // namespace weft::sim
