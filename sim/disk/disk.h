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
      : inode(std::move(its_inode)),
        options(its_options),
        failures_heard(inode->failed_syncs),
        disk_(disk) {}

  void submit(Operation& operation) override;
  void cancel(Operation& operation) override;
  void close() override;
  Result<> try_lock() override;

  InodePointer inode;
  FileOptions options;
  std::uint32_t failures_heard;  // Linux tells each descriptor of a failed sync, once.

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
  void lose_power();
  // How much more files may take. What is cut off or removed comes back.
  void set_free_space(std::uint64_t bytes);

  Names names;

 private:
  struct Job {
    Operation* operation;  // Null once its process has died.
    OpenFile* file;
    // A sync covers only what had finished before it began.
    Contents::Mark contents_mark;
    Names::Mark names_mark;
    int written = 0;  // By a write that is now being synced.
  };

  void begin(Operation& operation, OpenFile* file, int written);
  int perform(const Job& job);
  int perform_on_path(const Job& job);
  int open(const Operation& operation);
  int read(const Operation& operation, const OpenFile& file);
  int write(const Operation& operation, const OpenFile& file);
  int sync(const Job& job, Inode& inode);
  int resize(const Operation& operation, const OpenFile& file);
  int reclaim(const Result<InodePointer>& removed);
  std::uint64_t find_space(const Inode& file, std::uint64_t start, std::uint64_t end);
  void take_space(Inode& file, std::uint64_t start, std::uint64_t end);

  Machine& machine_;
  Dice dice_;
  std::list<Job> in_flight_;
  std::uint64_t free_space_ = kEndless;
  // While a random fault lasts, this much is all there is.
  std::uint64_t shortage_ = kEndless;
  std::uint32_t shortages_ = 0;
};

}  // namespace weft::sim
