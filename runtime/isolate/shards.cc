#include "weft/runtime/isolate/shards.h"

#include <algorithm>
#include <mutex>

namespace weft::detail {
namespace {

constexpr std::size_t kLargestPool = std::size_t{1} << 28U;
constexpr std::size_t kLargestMailbox = 65'535;
constexpr std::size_t kLargestAlignment = 4096;

// What is wrong with the value of a field, or nothing.
std::string check(const char* field, std::size_t value, std::size_t least, std::size_t most) {
  if (least <= value && value <= most) return {};
  return std::string(field) + " is " + std::to_string(value) + ", and must be from " +
         std::to_string(least) + " to " + std::to_string(most);
}

std::string find_fault(const IsolateSpec& spec, const IsolateSpec::Entry& entry) {
  const auto same_type = [&](const IsolateSpec::Entry& other) { return other.type == entry.type; };
  if (std::ranges::count_if(spec.types, same_type) > 1) return "it is added twice";
  for (const std::string& fault :
       {check("slots", entry.options.slots, 1, kLargestPool),
        check("mailbox_capacity", entry.options.mailbox_capacity, 1, kLargestMailbox),
        check("turns_per_tick", entry.options.turns_per_tick, 1, kLargestPool),
        check("reserved_messages", entry.options.reserved_messages, 0, kLargestPool),
        check("its alignment", entry.type->alignment, 1, kLargestAlignment)}) {
    if (!fault.empty()) return fault;
  }
  return {};
}

std::string find_fault(const IsolateSpec& spec) {
  for (const std::string& fault : {check("the number of types", spec.types.size(), 1, kMostTypes),
                                   check("shards", spec.shards, 0, kMostWorkers),
                                   check("messages", spec.messages, 1, kLargestPool),
                                   check("timers", spec.timers, 0, kLargestPool),
                                   check("operations", spec.operations, 0, kLargestPool),
                                   check("large_messages", spec.large_messages, 0, kLargestPool),
                                   check("waits", spec.waits, 0, kLargestPool),
                                   check("scratch_bytes", spec.scratch_bytes, 0, kLargestPool)}) {
    if (!fault.empty()) return fault;
  }
  for (const IsolateSpec::Entry& entry : spec.types) {
    if (const std::string fault = find_fault(spec, entry); !fault.empty()) {
      return describe(*entry.type->name) + ": " + fault;
    }
  }
  return {};
}

std::unexpected<Problem> bad_spec(const std::string& fault) {
  return std::unexpected(Problem{Error::bad_setting, "IsolateSpec: " + fault});
}

}  // namespace

std::expected<Shards*, Problem> Shards::boot(FiberScheduler& scheduler, IsolateSpec spec) {
  if (const std::string fault = find_fault(spec); !fault.empty()) return bad_spec(fault);
  if (spec.shards != 0 && scheduler.settle_size(spec.shards) != spec.shards) {
    return bad_spec("shards is " + std::to_string(spec.shards) + ", and the runtime has " +
                    std::to_string(scheduler.size) + " workers");
  }
  auto owner = std::make_unique<Shards>(scheduler, std::move(spec));
  Shards& shards = *owner;
  Result<> reserved = shards.outside_messages_.reserve(nullptr, shards.spec_);
  for (unsigned i = 0; reserved && i < scheduler.size; ++i) {
    reserved = shards.add_shard(scheduler.worker(i));
  }
  if (!reserved) {
    return std::unexpected(
        Problem{reserved.error(), "no address space for all that the IsolateSpec reserves"});
  }
  if (!scheduler.extend(std::move(owner))) trap("a runtime's isolates can be booted only once");

  if (shards.spec_.on_boot) {
    shards.boot_.shards = &shards;
    shards.boot_.open = [](Parcel& parcel) {
      Shards& booted = *static_cast<Boot&>(parcel).shards;
      try {
        if (booted.scheduler_.wind_down().is_cancelling()) return;
        std::exchange(booted.spec_.on_boot, nullptr)();
      } catch (...) {
        report_uncollected("on_boot", std::current_exception());
      }
    };
    scheduler.post(shards.boot_, 0);
  }
  return &shards;
}

Shards::Shards(FiberScheduler& scheduler, IsolateSpec spec)
    : scheduler_(scheduler), spec_(std::move(spec)) {
  static constinit std::atomic<unsigned> numbers_given = 0;
  for (const IsolateSpec::Entry& entry : spec_.types) {
    unsigned none = 0;
    if (*entry.type->number == none) {
      entry.type->number->compare_exchange_strong(none, ++numbers_given);
    }
  }
}

std::uint64_t Shards::dropped_messages() const {
  std::uint64_t total = 0;
  for (const auto& shard : shards_) total += shard->dropped_messages();
  return total;
}

std::uint64_t Shards::late_replies() const {
  std::uint64_t total = 0;
  for (const auto& shard : shards_) total += shard->bonds->late_replies;
  return total;
}

Arena* Shards::find_arena(std::uint64_t id) const {
  const Shard* shard = find(shard_of(id));
  return shard != nullptr && type_of(id) < shard->arenas().size() ? &shard->arena_for(id) : nullptr;
}

Arena* Shards::find_arena(std::uint64_t id, const std::type_info& type) const {
  Arena* arena = find_arena(id);
  return arena != nullptr && *arena->type().name == type ? arena : nullptr;
}

Envelope* Shards::take_envelope(Shard* caller, Envelope::Size size) {
  if (caller != nullptr) return caller->messages.of(size).take();
  const std::lock_guard lock(outside_lock_);
  return outside_messages_.of(size).take();
}

Shard* Shards::calling_shard() const {
  return this_thread().scheduler == &scheduler_ ? Shard::current() : nullptr;
}

Result<> Shards::add_shard(Worker& worker) {
  return shards_.emplace_back(std::make_unique<Shard>(*this, worker))->reserve(spec_);
}

void Shards::add_worker(Worker& worker) {
  if (!add_shard(worker)) trap("no address space for another shard");
}

void Shards::list_tasks(unsigned worker, std::vector<TaskInfo>& tasks) const {
  for (const auto& arena : shards_[worker]->arenas()) arena->list_isolates(tasks);
}

std::string Shards::describe_waits() const {
  std::string lines;
  for (const auto& shard : shards_) lines += shard->bonds->describe_waits();
  return lines;
}

Label Shards::label(const Activation& running) const {
  const auto& turn = static_cast<const Turn&>(running);
  return turn.task != nullptr ? turn.arena.label(turn.slot()) : Label();
}

bool Shards::is_cleaning_up(const Activation& running) const {
  // Those that a supervisor stops earlier may need it for their own cleaning up.
  const auto* slot = static_cast<const Slot*>(running.task);
  return slot != nullptr && (slot->has_had_shutdown != 0 || slot->is_supervised != 0);
}

bool Shards::close() {
  bool has_work = false;
  for (const auto& shard : shards_) has_work |= shard->close();
  return has_work;
}

}  // namespace weft::detail
