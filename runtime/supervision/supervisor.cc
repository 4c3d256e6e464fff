#include "weft/runtime/supervision/supervisor.h"

#include "weft/runtime/fiber/channel.h"
#include "weft/runtime/fiber/spawn.h"
#include "weft/runtime/fiber/this_fiber.h"
#include "weft/runtime/supervision/tree.h"

namespace weft {

using namespace detail;

namespace {

using Start = std::expected<void, Problem>;

std::unexpected<Problem> problem_from(std::error_code error) {
  return std::unexpected(Problem{error, "the supervisor did not start: " + error.message()});
}

void run_root(const SupervisorSpec& spec, const std::shared_ptr<Channel<Start>>& start) {
  cancel_on_drain(blocking_fiber({}));
  bool has_started = false;
  const Fate fate = supervise_children(spec, [&] {
    has_started = true;
    start->try_send(Start(), {}).value();
  });
  if (fate.exit != Exit::crashed) return start->close({});
  if (has_started) {
    FiberScheduler::of(this_thread())
        .fail({Error::escalated, "the root supervisor gave up: " + fate.reason});
  } else {
    start->try_send(std::unexpected(Problem{Error::init_failed, fate.reason}), {}).value();
  }
}

}  // namespace

Result<> Supervisor::join(Deadline deadline, Site site) const {
  if (!root_) return {};
  const IdleWait idle(blocking_fiber(site));
  return root_.join(deadline, site);
}

void Supervisor::stop(Site site) {
  if (!root_) return;
  const Fiber<> root = std::exchange(root_, {});
  root.cancel(site);
  std::optional<Shield> shield;
  if (this_thread().fiber != nullptr) shield.emplace(site);
  std::ignore = root.join({}, site);
}

std::expected<Supervisor, Problem> supervise(SupervisorSpec spec, Site site) {
  blocking_fiber(site);
  if (const std::string fault = find_fault(spec, *this_thread().scheduler); !fault.empty()) {
    return std::unexpected(Problem{Error::bad_setting, "SupervisorSpec: " + fault});
  }
  const auto start = std::make_shared<Channel<Start>>(1);
  Result<Fiber<>> root = spawn({.name = "supervisor"}, run_root, std::move(spec), start,
                               NoArgument(), NoArgument(), site);
  if (!root) return problem_from(root.error());
  Supervisor supervisor(std::move(*root));
  Start started = start->recv({}, site).value_or(problem_from(Error::cancelled));
  if (!started) return std::unexpected(std::move(started.error()));
  return supervisor;
}

}  // namespace weft
