// The description of a supervision tree.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "weft/runtime/isolate/spawn.h"

namespace weft {

// Which children start afresh when one has to.
enum class Strategy : std::uint8_t {
  one_for_one,
  one_for_all,
  rest_for_one,  // It, and those that were added after it.
};

// When a child that has ended is started again.
enum class Restart : std::uint8_t {
  permanent,  // Always.
  transient,  // If it crashed.
  temporary,  // Never, not even with its siblings.
};

struct ChildOptions {
  // For reports. An isolate can also be found by it, with resolve().
  std::string name;
  Restart restart = Restart::permanent;
  std::optional<unsigned> shard;  // Where it runs. By default an isolate is on shard 0.
  // How long it has to end once it is told to. Then an isolate is ended, and a fiber fails the run.
  Clock::duration grace = std::chrono::seconds(5);
};

struct SupervisorSpec;

namespace detail {

struct IsolateChild {
  // Spawns it here. `prepare` runs as the new isolate, before it is built.
  std::function<Result<>(const std::function<void()>& prepare, Site)> spawn;
};

struct Child {
  ChildOptions options;
  std::variant<IsolateChild, std::function<void()>, std::shared_ptr<const SupervisorSpec>> body;
  Site site;
};

}  // namespace detail

// Children start in the order in which they are added, and stop in the reverse order.
struct SupervisorSpec {
  // Each start copies `source`, or calls it if it is a function that returns the isolate.
  template <std::copy_constructible Source>
  SupervisorSpec& add_isolate(ChildOptions options, Source source, Site site = Site::current()) {
    const auto start = [source](const std::function<void()>& prepare, Site where) -> Result<> {
      const auto make = [&]() -> detail::IsolateOf<Source> {
        prepare();
        if constexpr (std::invocable<const Source&>) {
          return source();
        } else {
          return source;
        }
      };
      const auto spawned = detail::spawn_here(make, where);
      return spawned ? Result<>() : detail::failure(spawned.error());
    };
    children.push_back({std::move(options), detail::IsolateChild{start}, site});
    return *this;
  }

  // Each start calls a fresh copy of `body` on a new fiber. It has crashed if that throws, and it
  // is told to end by a cancel.
  SupervisorSpec& add_fiber(ChildOptions options, std::function<void()> body,
                            Site site = Site::current()) {
    children.push_back({std::move(options), std::move(body), site});
    return *this;
  }

  // It has crashed if it has used up its restarts. It has no grace, since its children have theirs.
  SupervisorSpec& add_supervisor(ChildOptions options, SupervisorSpec spec,
                                 Site site = Site::current()) {
    children.push_back(
        {std::move(options), std::make_shared<const SupervisorSpec>(std::move(spec)), site});
    return *this;
  }

  Strategy strategy = Strategy::one_for_one;
  // One restart more than `max_restarts` within any `window` makes the supervisor stop its children
  // and crash. At most 1,000,000.
  std::size_t max_restarts = 5;
  Clock::duration window = std::chrono::seconds(10);
  // A restart waits for `backoff`, doubled for each earlier one in the window.
  Clock::duration backoff = std::chrono::milliseconds(10);
  Clock::duration max_backoff = std::chrono::seconds(1);

  std::vector<detail::Child> children;  // Filled by the calls above.
};

namespace detail {
// What is wrong with a tree, or nothing.
std::string find_fault(const SupervisorSpec& spec, Scheduler& scheduler);
}  // namespace detail

}  // namespace weft
