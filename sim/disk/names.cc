#include "weft/sim/disk/names.h"

#include <algorithm>
#include <ranges>
#include <set>

#include <climits>

#include "weft/sim/device.h"

namespace weft::sim {
namespace {

// Past so many, the older half is written back, as a journal would have been long before.
constexpr std::ptrdiff_t kMostUnsynced = 4096;

InodePointer entry_of(const Inode::Entries& entries, std::string_view name) {
  const auto found = entries.find(name);
  return found != entries.end() ? found->second : nullptr;
}

bool is_among(const InodePointer& inode, const std::vector<InodePointer>& ancestors) {
  return std::ranges::contains(ancestors, inode);
}

}  // namespace

// Between the two views, directories can hold each other.
Names::~Names() {
  for (const Change& each : unsynced_) each.inode->entries.clear();
}

const InodePointer& Names::root() {
  if (root_ == nullptr) {
    root_ = std::make_shared<Inode>(Inode::Kind::directory);
    root_->entries["tmp"] = root_->durable_entries["tmp"] =
        std::make_shared<Inode>(Inode::Kind::directory);
  }
  return root_;
}

Result<Names::Place> Names::resolve(std::string_view path) {
  if (path.empty()) return refuse(ENOENT);
  Place place{.inode = root(), .wants_directory = path.ends_with('/')};
  for (const auto part : std::views::split(path, '/')) {
    const std::string_view name(part.begin(), part.end());
    if (name.empty()) continue;
    if (place.inode == nullptr) return refuse(ENOENT);
    if (!place.inode->is_directory()) return refuse(ENOTDIR);
    if (name.size() > NAME_MAX) return refuse(ENAMETOOLONG);
    place.slot = {place.inode, std::string(name)};
    if (place.is_plain()) {
      place.ancestors.push_back(std::exchange(place.inode, entry_of(place.inode->entries, name)));
    } else if (name == ".." && !place.ancestors.empty()) {
      place.inode = std::move(place.ancestors.back());
      place.ancestors.pop_back();
    }
  }
  return place;
}

Result<InodePointer> Names::find(std::string_view path) {
  const Result<Place> place = resolve(path);
  if (!place) return detail::failure(place.error());
  if (place->inode == nullptr) return refuse(ENOENT);
  if (place->wants_directory && !place->inode->is_directory()) return refuse(ENOTDIR);
  return place->inode;
}

Result<InodePointer> Names::open(std::string_view path, const FileOptions& options) {
  if (detail::creates(options)) {
    const Result<Place> place = resolve(path);
    if (!place) return detail::failure(place.error());
    if (place->wants_directory && place->is_plain()) return refuse(EISDIR);
    if (place->inode == nullptr || options.exclusive) return make(path, Inode::Kind::file);
  }
  Result<InodePointer> inode = find(path);
  if (!inode || (*inode)->kind == Inode::Kind::file) return inode;
  if ((*inode)->kind == Inode::Kind::socket) return refuse(ENXIO);
  if (detail::writes(options)) return refuse(EISDIR);
  return options.direct ? refuse(EINVAL) : inode;
}

Result<InodePointer> Names::make(std::string_view path, Inode::Kind kind) {
  const Result<Place> place = resolve(path);
  if (!place) return detail::failure(place.error());
  if (place->inode != nullptr) return refuse(EEXIST);
  if (place->wants_directory && kind != Inode::Kind::directory) return refuse(ENOENT);
  auto inode = std::make_shared<Inode>(kind);
  change({}, place->slot, inode);
  return inode;
}

Result<InodePointer> Names::remove_file(std::string_view path) {
  Result<InodePointer> inode = find(path);
  if (!inode) return inode;
  if ((*inode)->is_directory()) return refuse(EISDIR);
  change(resolve(path)->slot, {}, *inode);
  return inode;
}

Result<InodePointer> Names::remove_directory(std::string_view path) {
  Result<InodePointer> inode = find(path);
  if (!inode) return inode;
  const Slot slot = resolve(path)->slot;
  if (slot.name.empty()) return refuse(EBUSY);
  if (slot.name == ".") return refuse(EINVAL);
  if (!(*inode)->is_directory()) return refuse(ENOTDIR);
  if (slot.name == ".." || !(*inode)->entries.empty()) return refuse(ENOTEMPTY);
  change(slot, {}, *inode);
  return inode;
}

Result<InodePointer> Names::rename(std::string_view from, std::string_view to, bool may_replace) {
  const Result<Place> source = resolve(from);
  if (!source) return detail::failure(source.error());
  const Result<Place> target = resolve(to);
  if (!target) return detail::failure(target.error());
  const InodePointer& moved = source->inode;
  const InodePointer& replaced = target->inode;
  if (!source->is_plain()) return refuse(EBUSY);
  if (!target->is_plain()) return refuse(may_replace ? EBUSY : EEXIST);
  if (moved == nullptr) return refuse(ENOENT);
  if (replaced != nullptr && !may_replace) return refuse(EEXIST);
  if (!moved->is_directory() && (source->wants_directory || target->wants_directory))
    return refuse(ENOTDIR);
  if (is_among(moved, target->ancestors)) return refuse(EINVAL);
  if (is_among(replaced, source->ancestors)) return refuse(ENOTEMPTY);
  if (moved == replaced) return nullptr;
  if (replaced != nullptr && replaced->is_directory() != moved->is_directory()) {
    return refuse(moved->is_directory() ? ENOTDIR : EISDIR);
  }
  if (replaced != nullptr && !replaced->entries.empty()) return refuse(ENOTEMPTY);
  change(source->slot, target->slot, moved, replaced);
  return replaced;
}

Result<> Names::plant(std::string_view path, std::string_view text) {
  for (std::size_t end = 0; (end = path.find('/', end + 1)) != std::string_view::npos;) {
    const Result<InodePointer> made = make(path.substr(0, end), Inode::Kind::directory);
    if (!made && made.error() != std::errc::file_exists) return detail::failure(made.error());
  }
  const Result<InodePointer> file = open(path, {.create = true});
  if (!file) return detail::failure(file.error());
  Contents& contents = (*file)->contents;
  contents.resize(0);
  contents.write(Bytes(text), 0);
  contents.sync(contents.mark());
  (*file)->extents.cut(0);
  (*file)->extents.add(0, text.size());
  const Place place = resolve(path).value();
  std::erase_if(unsynced_, [&](const Change& each) {
    return (each.inode == *file || is_among(each.inode, place.ancestors)) &&
           (apply(each, &Inode::durable_entries), true);
  });
  return {};
}

void Names::change(Slot from, Slot to, InodePointer inode, InodePointer replaced) {
  apply(unsynced_.emplace_back(std::move(from), std::move(to), std::move(inode),
                               std::move(replaced), ++changes_made_),
        &Inode::entries);
  if (std::ssize(unsynced_) <= kMostUnsynced) return;
  const auto half = unsynced_.begin() + kMostUnsynced / 2;
  std::for_each(unsynced_.begin(), half,
                [](const Change& each) { apply(each, &Inode::durable_entries); });
  unsynced_.erase(unsynced_.begin(), half);
}

void Names::apply(const Change& change, Inode::Entries Inode::* entries) {
  if (change.from.directory != nullptr) (*change.from.directory.*entries).erase(change.from.name);
  if (change.to.directory != nullptr)
    (*change.to.directory.*entries)[change.to.name] = change.inode;
}

// A rename is atomic, so it takes along what had happened before in its other directory.
void Names::sync(const Inode& directory, Mark mark) {
  std::set<const Inode*> affected = {&directory};
  std::set<Mark> chosen;
  for (const Change& each : unsynced_ | std::views::reverse) {
    const Inode* from = each.from.directory.get();
    const Inode* to = each.to.directory.get();
    if (each.mark > mark || !(affected.contains(from) || affected.contains(to))) continue;
    chosen.insert(each.mark);
    if (from != nullptr && to != nullptr) affected.insert({from, to});
  }
  std::erase_if(unsynced_, [&](const Change& each) {
    return chosen.contains(each.mark) && (apply(each, &Inode::durable_entries), true);
  });
}

bool Names::fits_the_disk(const Change& change) {
  const auto holds = [](const Slot& slot, const InodePointer& expected) {
    return slot.directory == nullptr ||
           entry_of(slot.directory->durable_entries, slot.name) == expected;
  };
  return holds(change.from, change.inode) && holds(change.to, change.replaced);
}

std::vector<std::string> Names::lose_power(Dice& dice) {
  std::vector<std::string> losses;
  if (root_ == nullptr) return losses;
  const bool may_keep = !unsynced_.empty() && dice.roll(4) != 0;
  for (const Change& each : std::exchange(unsynced_, {})) {
    // Moving or removing a directory out of order could cut off files that were durable.
    const bool needs_all = each.inode->is_directory() && each.from.directory != nullptr;
    const bool survives =
        may_keep && fits_the_disk(each) && (!needs_all || losses.empty()) && dice.roll(3) != 1;
    if (survives) apply(each, &Inode::durable_entries);
    if (!survives) {
      const std::string deed = each.from.directory == nullptr ? "the making of " : "the rename to ";
      losses.push_back(each.to.directory == nullptr ? "the removal of " + each.from.name
                                                    : deed + each.to.name);
    }
    each.inode->entries.clear();
  }
  for (std::vector<std::pair<std::string_view, Inode*>> left = {{"/", root_.get()}};
       !left.empty();) {
    const auto [own_name, inode] = left.back();
    left.pop_back();
    if (inode->contents.lose_power(dice)) losses.push_back("writes to " + std::string(own_name));
    inode->extents.cut(inode->contents.size());
    inode->entries = inode->durable_entries;
    for (const auto& [name, child] : inode->entries) left.emplace_back(name, child.get());
  }
  return losses;
}

}  // namespace weft::sim
