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

// Keeps the names of a tree's isolates for them, also while they wait for a restart.
class HeldNames {
 public:
  HeldNames() = default;
  HeldNames(const HeldNames&) = delete;
  HeldNames& operator=(const HeldNames&) = delete;
  ~HeldNames() {
    for (const std::string_view name : names_) shard_->all().directory().let_go(name);
  }

  // Returns one that is in use, if any.
  const std::string* hold_all(const SupervisorSpec& spec) {
    for (const Child& child : spec.children) {
      if (const auto* nested = std::get_if<std::shared_ptr<const SupervisorSpec>>(&child.body)) {
        if (const std::string* taken = hold_all(**nested)) return taken;
      } else if (shard_ != nullptr && std::holds_alternative<IsolateChild>(child.body)) {
        if (!shard_->all().directory().hold(child.options.name)) return &child.options.name;
        names_.emplace_back(child.options.name);
      }
    }
    return nullptr;
  }

 private:
  const Shard* shard_ = Shard::current();
  std::vector<std::string_view> names_;
};

void run_root(const SupervisorSpec& spec, const std::shared_ptr<Channel<Start>>& start) {
  HeldNames names;
  if (const std::string* taken = names.hold_all(spec)) {
    const Problem problem{Error::name_taken, "another isolate has the name " + *taken};
    return start->try_send(std::unexpected(problem), {}).value();
  }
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

void Supervisor::stop(Site site) const {
  if (!root_) return;
  root_.cancel(site);
  if (this_thread().fiber == nullptr) return;
  const Shield shield(site);
  std::ignore = root_.join({}, site);
}

std::expected<Supervisor, Problem> supervise(const SupervisorSpec& spec, Site site) {
  blocking_fiber(site);
  if (const std::string fault = find_fault(spec, *this_thread().scheduler); !fault.empty()) {
    return std::unexpected(Problem{Error::bad_setting, "SupervisorSpec: " + fault});
  }
  const auto start = std::make_shared<Channel<Start>>(1);
  Result<Fiber<>> root =
      spawn({.name = "supervisor"}, run_root, spec, start, NoArgument(), NoArgument(), site);
  if (!root) return problem_from(root.error());
  Supervisor supervisor(std::move(*root));
  Start started = start->recv({}, site).value_or(problem_from(Error::cancelled));
  if (!started) return std::unexpected(std::move(started.error()));
  return supervisor;
}

}  // namespace weft
