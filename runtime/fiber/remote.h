#pragma once

#include <memory>

#include "weft/runtime/fiber/channel.h"
#include "weft/runtime/fiber/spawn.h"
#include "weft/runtime/fiber/this_fiber.h"

namespace weft {
namespace detail {

// What the copies of one Remote share.
class RemoteLink {
 public:
  explicit RemoteLink(FiberScheduler& scheduler);
  RemoteLink(const RemoteLink&) = delete;
  RemoteLink& operator=(const RemoteLink&) = delete;
  ~RemoteLink();

  // Calls `use` with the scheduler, unless it has begun to shut down.
  template <class Use>
  static std::invoke_result_t<Use, FiberScheduler&> call(const RemoteLink* link, Use use) {
    if (link == nullptr) trap("this Remote is empty");
    const Door::Pass pass(*link->door_);
    if (!pass) return failure(Error::shut_down);
    return use(link->scheduler_);
  }

 private:
  FiberScheduler& scheduler_;
  std::shared_ptr<Door> door_;
};

struct RemoteStart {
  template <class Build>
  auto start(const FiberOptions* options, Site site, Build build) const {
    return RemoteLink::call(link.get(), [&](FiberScheduler& scheduler) {
      return start_fiber<launch>(scheduler, options, site, build);
    });
  }

  std::shared_ptr<RemoteLink> link;
};

// How a Remote sends to a `Target`. The isolates add their handles.
template <class Target>
struct RemoteSend;

template <class T>
struct RemoteSend<Channel<T>> {
  template <class Item>
  static Result<> send(FiberScheduler& /*scheduler*/, Channel<T>& channel, Item&& item, Site site) {
    return channel.try_send(std::forward<Item>(item), site);
  }
};

}  // namespace detail

// How a thread outside the pool reaches a runtime. While any copy lives, run() does not take the
// runtime for idle or deadlocked. It may outlive the runtime: once the shutdown has begun, every
// call fails with Error::shut_down and touches nothing. No call waits, and any thread may make one.
class Remote {
 public:
  // Empty, as is one that has been moved from. Then every call traps.
  Remote() = default;
  explicit Remote(detail::FiberScheduler& scheduler)
      : spawn(detail::RemoteStart{std::make_shared<detail::RemoteLink>(scheduler)}) {}

  // Like weft::spawn.
  detail::Launcher<detail::RemoteStart> spawn;

  // To a Channel, like its try_send(), or to an isolate's Handle, like its send().
  template <class Target, class Message>
  [[nodiscard]] Result<> send(Target&& target, Message&& message,
                              Site site = Site::current()) const {
    return detail::RemoteLink::call(link(), [&](detail::FiberScheduler& scheduler) {
      return detail::RemoteSend<std::remove_cvref_t<Target>>::send(
          scheduler, target, std::forward<Message>(message), site);
    });
  }

  [[nodiscard]] Result<> wake(Waker waker, Site site = Site::current()) const;

  // Like the Runtime's own.
  [[nodiscard]] Result<> stop() const;
  [[nodiscard]] Result<> drain(Deadline deadline) const;

  explicit operator bool() const { return link() != nullptr; }

 private:
  const detail::RemoteLink* link() const { return start_of(spawn).link.get(); }
};

// For the calling fiber's or isolate's runtime.
Remote remote(Site site = Site::current());

}  // namespace weft
