#pragma once

#include <chrono>
#include <utility>

#include "weft/runtime/fiber/task_group.h"
#include "weft/runtime/fiber/this_fiber.h"

namespace weft {

// Calls `serve(stream)` on a new fiber for each connection to a TcpListener or a UnixListener, and
// rides out a lack of descriptors. Closing the listener, or cancelling the caller, cancels those
// fibers; a drain only stops new ones. It returns when all have ended. As in a TaskGroup, the first
// to throw, or to get no stack, cancels the rest, and this rethrows.
template <class Listener, class Serve>
void accept_each(Listener& listener, const Serve& serve, const FiberOptions& options = {},
                 Site site = Site::current()) {
  using detail::NoArgument;
  TaskGroup group;
  const auto start = [&](const FiberOptions& its_options, auto body) {
    group.spawn(its_options, std::move(body), NoArgument(), NoArgument(), NoArgument(),
                NoArgument(), site);
  };
  start({.name = "acceptor"}, [&] {
    for (;;) {
      if (auto stream = listener.accept({}, site)) {
        start(options, [&serve, own = std::move(*stream)]() mutable { serve(std::move(own)); });
      } else if (stream.error() == Error::closed) {
        return group.cancel(site);
      } else if (stream.error() == Error::cancelled ||
                 !sleep(std::chrono::milliseconds(10), site)) {
        return;
      }
    }
  });
  group.join(site);
}

}  // namespace weft
