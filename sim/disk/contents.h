// A file's bytes: as the page cache has them, as the disk has them, and the changes in between.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <span>

#include "weft/sim/dice.h"

namespace weft::sim {

inline constexpr std::size_t kSectorSize = 512;

class Contents {
 public:
  // Names the changes made so far.
  using Mark = std::uint64_t;

  std::uint64_t size() const { return cached_.size; }
  std::size_t read(std::span<std::byte> into, std::uint64_t offset) const;
  void write(std::span<const std::byte> bytes, std::uint64_t offset);
  void resize(std::uint64_t size);

  Mark mark() const { return changes_made_; }
  void sync(Mark mark);
  // Those writes never reach the disk. The cache may or may not go on showing them.
  void fail_sync(Mark mark, Dice& dice);
  // Any of the unsynced sectors survive, and the first so many changes of size.
  // Returns whether anything was lost.
  bool lose_power(Dice& dice);

  void flip_bit(std::uint64_t offset, unsigned bit);

 private:
  using Sector = std::array<std::byte, kSectorSize>;
  using SectorPointer = std::shared_ptr<const Sector>;

  // A sector that is missing is zeros, and so is all past the size.
  struct Image {
    Sector copy_of(std::uint64_t index) const;
    void cut(std::uint64_t new_size);

    std::uint64_t size = 0;
    std::map<std::uint64_t, SectorPointer> sectors;
  };

  struct Change {
    enum class Kind : std::uint8_t { write, grow, shrink };

    Kind kind;
    Mark mark;
    std::uint64_t number;  // The sector's index, or the new size.
    SectorPointer sector;
  };

  void log(Change::Kind kind, std::uint64_t number, SectorPointer sector = nullptr);
  void make_durable(const Change& change);

  Image cached_;
  Image durable_;
  std::deque<Change> unsynced_;
  Mark changes_made_ = 0;
};

}  // namespace weft::sim
