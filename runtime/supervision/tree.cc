#include "weft/runtime/supervision/tree.h"

#include <set>
#include <sstream>

#include "weft/runtime/fiber/channel.h"
#include "weft/runtime/fiber/spawn.h"
#include "weft/runtime/fiber/this_fiber.h"
#include "weft/runtime/platform/log.h"
#include "weft/runtime/supervision/budget.h"

namespace weft::detail {
namespace {

class Supervision {
 public:
  explicit Supervision(const SupervisorSpec& spec)
      : spec_(spec), budget_(spec), lives_(spec.children.size()), endings_(lives_.size()) {}

  Fate run(const std::function<void()>& on_start) {
    std::optional<Fate> fate = start_all();
    if (!fate) on_start();
    while (!fate) fate = next_event();
    for (std::size_t index = lives_.size(); index-- > 0;) stop(index);
    return *fate;
  }

 private:
  // A child's present life, or the wait for its next.
  struct Life {
    Fiber<Fate> keeper;
    std::optional<Clock::time_point> due;
  };

  const Child& child(std::size_t index) const { return spec_.children[index]; }

  std::optional<Fate> start_all() {
    for (std::size_t index = 0; index < lives_.size(); ++index) {
      if (is_ending()) return Fate();
      if (std::optional<Fate> failed = start(index)) {
        if (failed->exit != Exit::crashed) return failed;
        return Fate{Exit::crashed, child(index).options.name + " did not start: " + failed->reason};
      }
    }
    return std::nullopt;
  }

  // Returns its fate if it did not get as far as starting.
  std::optional<Fate> start(std::size_t index) {
    const ChildOptions& options = child(index).options;
    const bool is_isolate = std::holds_alternative<IsolateChild>(child(index).body);
    const auto body = [this, index] {
      bool has_started = false;
      Fate fate = keep(child(index), [&] { starts_.try_send(has_started = true, {}).value(); });
      (has_started ? endings_.try_send(index, {}) : starts_.try_send(false, {})).value();
      return fate;
    };
    const Result<Fiber<Fate>> keeper = spawn(
        {.name = options.name, .worker = is_isolate ? options.shard.value_or(0) : options.shard},
        body, NoArgument(), NoArgument(), NoArgument(), NoArgument(), child(index).site);
    if (!keeper && keeper.error() == Error::cancelled) return Fate();
    if (!keeper) return Fate{Exit::crashed, keeper.error().message()};
    lives_[index].keeper = *keeper;
    // After a cancel it counts as started, since all that follows is to stop it.
    if (starts_.recv({}, child(index).site).value_or(true)) return std::nullopt;
    return collect(index, {}).value();
  }

  Result<Fate> collect(std::size_t index, Deadline deadline) {
    const Shield shield;
    const Result<Fate> fate = lives_[index].keeper.join(deadline, child(index).site);
    if (!fate && fate.error() == Error::timed_out) return fate;
    lives_[index].keeper = {};
    if (fate && fate->exit == Exit::crashed) {
      log({LogLevel::warning, child(index).site}, child(index).options.name,
          " crashed: ", fate->reason);
    }
    return fate.value_or(Fate());
  }

  void stop(std::size_t index) {
    if (!lives_[index].keeper) return;
    lives_[index].keeper.cancel(child(index).site);
    const bool is_fiber = std::holds_alternative<std::function<void()>>(child(index).body);
    if (collect(index, is_fiber ? child(index).options.grace : Deadline())) return;
    FiberScheduler::of(this_thread())
        .fail({Error::timed_out, "the supervised fiber " + child(index).options.name +
                                     " has not returned within its grace"});
    collect(index, {}).value();
  }

  // A drain cancels the root, which stops its children one by one. The rest must not wait for that
  // to leave off restarting.
  static bool is_ending() {
    return is_cancelled() || this_thread().scheduler->wind_down().has_begun();
  }

  // Returns the supervisor's own fate, if this is its end.
  std::optional<Fate> next_event() {
    const Deadline due = waiting_.empty() || is_ending() ? Deadline() : waiting_.begin()->first;
    Result<std::size_t> ended;
    {
      const IdleWait idle(blocking_fiber({}));
      ended = endings_.recv(due, {});
    }
    if (ended) {
      // Its keeper is gone if it ended while it was being stopped.
      return lives_[*ended].keeper ? answer(*ended, collect(*ended, {}).value()) : std::nullopt;
    }
    if (ended.error() == Error::cancelled) return Fate();
    if (is_ending()) return std::nullopt;
    const std::size_t index = waiting_.begin()->second;
    set_due(index, std::nullopt);
    this_thread().worker->count_restart();
    const std::optional<Fate> failed = start(index);
    return failed ? answer(index, *failed) : std::nullopt;
  }

  std::optional<Fate> answer(std::size_t ended, const Fate& fate) {
    const Restart restart = child(ended).options.restart;
    const bool is_needed = restart == Restart::permanent ||
                           (restart == Restart::transient && fate.exit == Exit::crashed);
    if (!is_needed || is_ending()) return std::nullopt;
    const std::optional<Clock::duration> backoff = budget_.spend(Clock::now());
    if (!backoff) return Fate{Exit::crashed, describe_giving_up(ended, fate)};

    const std::size_t first = spec_.strategy == Strategy::one_for_all ? 0 : ended;
    const std::size_t end = spec_.strategy == Strategy::one_for_one ? ended + 1 : lives_.size();
    std::vector<std::size_t> restarted;
    for (std::size_t index = end; index-- > first;) {
      const bool is_wanted = index == ended || lives_[index].keeper || lives_[index].due;
      if (is_wanted && child(index).options.restart != Restart::temporary)
        restarted.push_back(index);
      stop(index);
    }
    const Clock::time_point due = Deadline(*backoff).time();
    for (const std::size_t index : restarted) set_due(index, due);
    return std::nullopt;
  }

  void set_due(std::size_t index, std::optional<Clock::time_point> due) {
    if (const auto before = std::exchange(lives_[index].due, due)) waiting_.erase({*before, index});
    if (due) waiting_.emplace(*due, index);
  }

  std::string describe_giving_up(std::size_t index, const Fate& fate) const {
    std::ostringstream text;
    text << "after " << spec_.max_restarts << " restarts within "
         << std::chrono::duration<double>(spec_.window).count() << " s, "
         << child(index).options.name
         << (fate.exit == Exit::crashed ? " crashed: " + fate.reason : " ended");
    return std::move(text).str();
  }

  const SupervisorSpec& spec_;
  RestartBudget budget_;
  std::vector<Life> lives_;
  std::set<std::pair<Clock::time_point, std::size_t>> waiting_;
  Channel<bool> starts_{1};
  // It is emptied before each start, so it has room for every child.
  Channel<std::size_t> endings_;
};

}  // namespace

Fate supervise_children(const SupervisorSpec& spec, const std::function<void()>& on_start) {
  blocking_fiber({}).frame->is_wefts_own = true;
  return Supervision(spec).run(on_start);
}

}  // namespace weft::detail
