// A node's tree of directories: as its processes see it, as the disk has it, and the changes in
// between. Each call fails as Linux's does. The working directory is the root.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "weft/runtime/platform/operation.h"
#include "weft/sim/disk/contents.h"
#include "weft/sim/disk/extents.h"

namespace weft::sim {

class Device;
struct Inode;
using InodePointer = std::shared_ptr<Inode>;

struct Inode {
  enum class Kind : std::uint8_t { file, directory, socket };
  using Entries = std::map<std::string, InodePointer, std::less<>>;

  bool is_directory() const { return kind == Kind::directory; }

  Kind kind;
  Contents contents;
  Extents extents;
  std::uint32_t failed_syncs = 0;
  Entries entries;
  Entries durable_entries;
  std::weak_ptr<Device> listener;
  const Device* locked_by = nullptr;
};

class Names {
 public:
  using Mark = std::uint64_t;

  Names() = default;
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;
  ~Names();

  Result<InodePointer> find(std::string_view path);
  Result<InodePointer> open(std::string_view path, const FileOptions& options);
  Result<InodePointer> make(std::string_view path, Inode::Kind kind);
  // These three return what has lost its name, if anything.
  Result<InodePointer> remove_file(std::string_view path);
  Result<InodePointer> remove_directory(std::string_view path);
  Result<InodePointer> rename(std::string_view from, std::string_view to, bool may_replace);

  // Makes the file and its directories, durably, in place of what was there.
  Result<> plant(std::string_view path, std::string_view text);

  Mark mark() const { return changes_made_; }
  void sync(const Inode& directory, Mark mark);
  // Any unsynced changes survive that make sense without the others. The files lose power too.
  // Returns what was lost, in words.
  std::vector<std::string> lose_power(Dice& dice);

 private:
  struct Slot {
    InodePointer directory;  // Null for none.
    std::string name;
  };

  // Where a path leads.
  struct Place {
    // Not ".", ".." or the root.
    bool is_plain() const { return !slot.name.empty() && slot.name != "." && slot.name != ".."; }

    Slot slot;
    InodePointer inode;  // Null if the name is free.
    std::vector<InodePointer> ancestors;
    bool wants_directory;  // It ends in a slash.
  };

  // Atomically, `inode` leaves one slot and takes another from `replaced`.
  struct Change {
    Slot from;
    Slot to;
    InodePointer inode;
    InodePointer replaced;
    Mark mark;
  };

  const InodePointer& root();
  Result<Place> resolve(std::string_view path);
  void change(Slot from, Slot to, InodePointer inode, InodePointer replaced = nullptr);
  static void apply(const Change& change, Inode::Entries Inode::* entries);
  static bool fits_the_disk(const Change& change);

  InodePointer root_;
  std::vector<Change> unsynced_;
  Mark changes_made_ = 0;
};

}  // namespace weft::sim
