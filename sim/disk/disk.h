// A node's disk. Each operation takes a while, and has its whole effect as it completes, so those
// in flight together happen in any order.
#pragma once

#include <limits>
#include <list>

#include "weft/sim/device.h"
#include "weft/sim/disk/names.h"

namespace weft::sim {

class Disk;
class Machine;

class OpenFile final : public Device {
 public:
  OpenFile(Disk& disk, InodePointer its_inode, const FileOptions& its_options)
      : inode(std::move(its_inode)), options(its_options), disk_(disk) {}

  void submit(Operation& operation) override;
  void cancel(Operation& operation) override;

  InodePointer inode;
  FileOptions options;

 private:
  Disk& disk_;
};

class Disk {
 public:
  static constexpr std::uint64_t kEndless = std::numeric_limits<std::int64_t>::max();

  Disk(Machine& machine, std::uint64_t id) : machine_(machine), dice_{id} {}

  // `file` is null for an operation on a path.
  void submit(Operation& operation, OpenFile* file);
  void cancel(Operation& operation);

  // The process dies: each of its operations in flight has happened, or never will.
  void settle();
  void lose_power() { names.lose_power(dice_); }

  Names names;
  // How much files may grow. What shrinks or is removed comes back.
  std::uint64_t free_space = kEndless;

 private:
  struct Job {
    Operation* operation;  // Null once its process has died.
    OpenFile* file;
    // A sync covers only what had finished before it began.
    Contents::Mark contents_mark;
    Names::Mark names_mark;
  };

  int perform(const Job& job);
  int perform_on_path(const Job& job);
  int open(const Operation& operation);
  int read(const Operation& operation, const OpenFile& file);
  int write(const Operation& operation, const OpenFile& file);
  int sync(const Job& job, Inode& inode);
  int resize(const Operation& operation, const OpenFile& file);
  int reclaim(const Result<InodePointer>& removed);
  void maybe_fill();

  Machine& machine_;
  Dice dice_;
  std::list<Job> in_flight_;
};

}  // namespace weft::sim
