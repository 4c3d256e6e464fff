// All of a runtime's shards.
#pragma once

#include <memory>
#include <vector>

#include "weft/runtime/fiber/fiber_scheduler.h"
#include "weft/runtime/isolate/directory.h"
#include "weft/runtime/isolate/shard.h"
#include "weft/runtime/platform/spin.h"

namespace weft::detail {

// Any thread may call it.
class Shards final : public Extension {
 public:
  static std::expected<Shards*, Problem> boot(FiberScheduler& scheduler, IsolateSpec spec);

  Shards(FiberScheduler& scheduler, IsolateSpec spec);

  // Null if there is no such shard.
  Shard* find(unsigned index) const {
    return index < shards_.size() ? shards_[index].get() : nullptr;
  }
  FiberScheduler& scheduler() const { return scheduler_; }
  const IsolateSpec& spec() const { return spec_; }
  Directory& directory() { return directory_; }
  std::uint64_t dropped_messages() const;
  std::uint64_t late_replies() const;

  // Null unless `id` has a shard and a type of this runtime's, and that is `type` if given.
  Arena* find_arena(std::uint64_t id) const;
  Arena* find_arena(std::uint64_t id, const std::type_info& type) const;

  // From the calling shard's pool or, if `caller` is null, from the one for outside threads.
  Envelope* take_envelope(Shard* caller, Envelope::Size size);
  // The caller's shard, if it is one of these.
  Shard* calling_shard() const;

 private:
  Result<> add_shard(Worker& worker);
  void add_worker(Worker& worker) override;
  bool close() override;
  void drain_on(unsigned worker) override { shards_[worker]->drain(); }
  bool is_cleaning_up(const Activation& running) const override;
  void close_on(unsigned worker) override { shards_[worker]->close_now(); }
  void list_tasks(unsigned worker, std::vector<TaskInfo>& tasks) const override;
  std::string describe_waits() const override;
  Label label(const Activation& running) const override;

  FiberScheduler& scheduler_;
  IsolateSpec spec_;
  std::vector<std::unique_ptr<Shard>> shards_;
  struct Boot : Parcel {
    Shards* shards;
  } boot_{};

  Directory directory_{*this};
  SpinLock outside_lock_;
  MessagePools outside_messages_;
};

}  // namespace weft::detail
