#include "weft/runtime/fiber/registry.h"

#include <algorithm>
#include <unordered_map>

#include "weft/runtime/fiber/fiber_scheduler.h"
#include "weft/runtime/fiber/park.h"
#include "weft/runtime/fiber/record_pool.h"

namespace weft {
namespace detail {
namespace {

using State = TaskInfo::State;

// kAnyWorker wraps round, so that fibers made from outside come first.
std::pair<std::uint16_t, std::uint64_t> seniority(const FiberRecord* fiber) {
  return {fiber->frame->creator + 1, fiber->frame->serial};
}

State state_of(const FiberRecord& fiber) {
  if (fiber.state == FiberRecord::State::unscheduled) return State::unscheduled;
  return fiber.is_parked() ? State::waiting : State::runnable;
}

// Only reads. The simulator asks at any moment, with every thread at a standstill.
void look_at_fibers(const Scheduler& scheduler, const std::function<void(FiberRecord&)>& look) {
  if (!is_observed()) {
    return for_each_fiber(scheduler, [&](ThreadState&, FiberRecord& fiber) { look(fiber); });
  }
  const Unwatched unwatched;
  for (FiberRecord* fiber : records_of(scheduler)) {
    if (!fiber->has_ended()) look(*fiber);
  }
}

std::vector<TaskInfo> list_fibers(const Scheduler& scheduler, bool with_idle_ones = true) {
  struct Entry {
    decltype(seniority(nullptr)) order;
    TaskInfo info;
    const FiberRecord* other;
  };
  std::vector<Entry> entries;
  std::unordered_map<const FiberRecord*, std::size_t> places;
  look_at_fibers(scheduler, [&](const FiberRecord& fiber) {
    if (!with_idle_ones && fiber.is_parked() && fiber.frame->is_idle) return;
    places[&fiber] = entries.size();
    Entry& entry = entries.emplace_back(
        Entry{seniority(&fiber),
              {TaskInfo::Kind::fiber, state_of(fiber), fiber.name(), fiber.frame->site}});
    if (entry.info.state != State::waiting) return;
    const WaitReason& reason = fiber.frame->wait;
    WaitText text = reason.describe(reason.object);
    entry.info.waits = std::move(text.words);
    entry.info.waits_at = reason.site;
    entry.other = text.other;
  });
  for (Entry& entry : entries) {
    if (entry.other == nullptr) continue;
    const auto found = places.find(entry.other);
    entry.info.waits += found != places.end() ? entries[found->second].info.name : "another fiber";
  }
  std::ranges::sort(entries, {}, &Entry::order);
  std::vector<TaskInfo> fibers;
  fibers.reserve(entries.size());
  for (Entry& entry : entries) fibers.push_back(std::move(entry.info));
  return fibers;
}

}  // namespace

void for_each_fiber(const Scheduler& scheduler,
                    const std::function<void(ThreadState&, FiberRecord&)>& visit) {
  const bool stand_still = is_observed() || this_thread().scheduler != &scheduler;
  std::vector<FiberRecord*> fibers = records_of(scheduler);
  if (stand_still) {
    const Unwatched unwatched;
    std::ranges::sort(fibers, {}, seniority);
  }
  for (FiberRecord* fiber : fibers) {
    const Section section;
    const Hold hold(section.thread(), fiber->bias);
    if (fiber->belongs_to(scheduler) && !fiber->has_ended()) visit(section.thread(), *fiber);
  }
}

std::vector<TaskInfo> list_tasks(Scheduler& scheduler, Site site) {
  const bool is_inside = this_thread().scheduler == &scheduler;
  if (is_inside) {
    step(Action::load, nullptr, site);
    blocking_fiber(site);
  } else if (scheduler.is_running()) {
    trap("during a run, only one of the runtime's own fibers can list its tasks", site);
  }
  if (is_observed()) hooks.hides_names = true;
  std::vector<TaskInfo> tasks = list_fibers(scheduler);
  if (is_observed()) hooks.hides_names = false;

  const Extension* isolates = scheduler.extension();
  for (unsigned worker = 0; isolates != nullptr && worker < scheduler.size; ++worker) {
    const auto list = [&] { isolates->list_tasks(worker, tasks); };
    is_inside ? call_on_worker(worker, std::ref(list), "for a shard's isolates", site) : list();
  }
  return tasks;
}

std::vector<WorkerCounters> counters_of(const Scheduler& scheduler) {
  std::vector<WorkerCounters> all(scheduler.size);
  for (unsigned i = 0; i < all.size(); ++i) all[i] = scheduler.worker(i).counters();
  return all;
}

std::string describe_fibers(const Scheduler& scheduler) {
  constexpr std::size_t kMostLines = 20;
  std::string lines;
  std::size_t count = 0;
  for (const TaskInfo& fiber : list_fibers(scheduler, scheduler.wind_down().is_cancelling())) {
    if (fiber.state == State::unscheduled || ++count > kMostLines) continue;
    lines += "\n  " + fiber.to_string();
  }
  if (count > kMostLines) lines += "\n  and " + std::to_string(count - kMostLines) + " more";
  return lines;
}

bool any_is_runnable(const Scheduler& scheduler) {
  bool found = false;
  look_at_fibers(scheduler,
                 [&](const FiberRecord& fiber) { found |= state_of(fiber) == State::runnable; });
  return found;
}

}  // namespace detail

std::vector<TaskInfo> list_tasks(Site site) {
  return detail::list_tasks(detail::FiberScheduler::of(detail::this_thread(), site), site);
}

std::vector<WorkerCounters> counters(Site site) {
  return detail::counters_of(detail::FiberScheduler::of(detail::this_thread(), site));
}

}  // namespace weft
