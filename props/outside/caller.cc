#include "weft/props/outside/caller.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <set>

#include "weft/props/real_world.h"
#include "weft/sim/world.h"

namespace weft {
namespace props::outside {
namespace {

constinit std::atomic<int> exemptions_of_whole_runs = 0;

// It goes with the process, so a node that dies while exempt leaves nothing behind.
constinit NodeLocal<std::multiset<void*>> exempt_tasks_of_node;
constinit bool has_exempted_a_task = false;

std::multiset<void*>& exempt_tasks() {
  detail::hooks.observer->begin_aside();
  std::multiset<void*>& tasks = *exempt_tasks_of_node;
  detail::hooks.observer->end_aside();
  return tasks;
}

// When a run calls exit(), tools such as gcov write their files.
[[gnu::constructor]] void exempt_exit() {
  std::atexit([] { ++exemptions_of_whole_runs; });
}

}  // namespace

// The thread that forks is the child's first.
bool is_simulators_thread() {
  static constinit thread_local std::optional<bool> is_first;
  if (!is_first) is_first = gettid() == getpid();
  return *is_first;
}

bool is_exempt() {
  return exemptions_of_whole_runs != 0 ||
         (has_exempted_a_task && exempt_tasks().contains(calling_task()));
}

void* calling_task() { return &sim::world().dispatcher.acting(); }

}  // namespace props::outside

RealWorld::RealWorld() {
  const detail::Unwatched unwatched;
  using namespace props::outside;
  if (!is_run_in_progress()) {
    reach_ = Reach::whole_runs;
    ++exemptions_of_whole_runs;
  } else if (is_simulators_thread()) {
    reach_ = Reach::one_task;
    task_ = calling_task();
    has_exempted_a_task = true;
    exempt_tasks().insert(task_);
  }
}

RealWorld::~RealWorld() {
  const detail::Unwatched unwatched;
  using namespace props::outside;
  if (reach_ == Reach::whole_runs) --exemptions_of_whole_runs;
  if (reach_ == Reach::one_task && is_in_run()) exempt_tasks().extract(task_);
}

}  // namespace weft
