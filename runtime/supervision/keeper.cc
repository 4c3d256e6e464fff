#include "weft/runtime/supervision/keeper.h"

#include "weft/runtime/isolate/monitor.h"
#include "weft/runtime/isolate/names.h"
#include "weft/runtime/supervision/tree.h"

namespace weft::detail {
namespace {

// One life of an isolate. It is on the keeper's shard, so it moves only while the keeper is parked.
class IsolateKeeper {
 public:
  explicit IsolateKeeper(const Child& child) : child_(child), self_(blocking_fiber(child.site)) {
    self_.frame->is_wefts_own = true;
  }

  Fate keep(const IsolateChild& isolate, const std::function<void()>& on_start) {
    step(Action::spawn, nullptr, child_.site);
    const Result<> spawned = isolate.spawn([this] { prepare(); }, child_.site);
    if (bond_ == nullptr) {
      if (spawned.error() == Error::cancelled) return {};
      return {Exit::crashed, spawned.error().message()};
    }
    if (spawned) on_start();
    if (!await_end({})) {
      const Shield shield;
      if (!arena_->ask_to_end(*slot_) || !await_end(child_.options.grace)) {
        arena_->kill(*slot_);
        await_end({});
      }
    }
    bond_->release();
    Ended ended = news_.hear();
    return {ended.exit, std::move(ended.reason)};
  }

 private:
  // Before its init, so that no crash goes unheard and its name works from the start.
  void prepare() {
    const Turn& turn = Turn::current("a supervised spawn", child_.site);
    arena_ = &turn.arena;
    slot_ = &turn.slot();
    slot_->is_supervised = true;
    news_.ended.isolate = self();
    bond_ = start_monitor(arena_->shard(), self_, news_);
    if (bond_ == nullptr) throw std::system_error(Error::pool_exhausted, "a monitor");
    bond_->fiber = {};  // A crash in init comes before any park.
    arena_->shard()
        .all()
        .directory()
        .add(child_.options.name, self(), Directory::Asker::holder)
        .value();
  }

  // Unlike await_outcome(), giving up keeps the monitor.
  bool await_end(Deadline deadline) {
    const auto has_ended = [this] { return bond_->tied_to == nullptr; };
    const IdleWait idle(self_);
    for (Wakeup wakeup = Wakeup::signalled; !has_ended() && wakeup == Wakeup::signalled;) {
      bond_->fiber = self_.next_wake();
      wakeup = park(self_, WaitReason::plain("for its isolate's end", child_.site),
                    Cancellable::yes, deadline);
    }
    return has_ended();
  }

  const Child& child_;
  FiberRecord& self_;
  Arena* arena_ = nullptr;
  Slot* slot_ = nullptr;
  Bond* bond_ = nullptr;
  Obituary news_;
};

Fate keep_fiber(const std::function<void()>& original, const std::function<void()>& on_start) try {
  const std::function body = original;  // NOLINT(performance-*): it may have state of its own.
  on_start();
  body();
  return {is_cancelled() ? Exit::stopped : Exit::finished};
} catch (...) {
  trace_current_exception();
  if (is_cancelled() && is_cancellation(std::current_exception())) return {};
  return {Exit::crashed, describe_current_exception()};
}

}  // namespace

Fate keep(const Child& child, const std::function<void()>& on_start) {
  if (const auto* isolate = std::get_if<IsolateChild>(&child.body)) {
    return IsolateKeeper(child).keep(*isolate, on_start);
  }
  if (const auto* body = std::get_if<std::function<void()>>(&child.body)) {
    return keep_fiber(*body, on_start);
  }
  return supervise_children(*std::get<std::shared_ptr<const SupervisorSpec>>(child.body), on_start);
}

}  // namespace weft::detail
