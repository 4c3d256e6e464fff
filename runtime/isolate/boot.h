#pragma once

#include "weft/runtime/fiber/runtime.h"
#include "weft/runtime/isolate/spawn.h"

namespace weft {

// A runtime's isolates, as any thread may reach them, also before and between runs. It is a plain
// value, good while the runtime lives.
class Isolates {
 public:
  explicit Isolates(detail::Shards& shards) : shards_(&shards) {}

  // Like spawn_isolate_on() with a callback.
  template <class Source, std::invocable<Result<Handle<detail::IsolateOf<Source>>>> Then>
  [[nodiscard]] Result<> spawn_on(unsigned shard, Source source, Then then,
                                  Site site = Site::current()) const {
    return detail::spawn_later(*shards_, shard, std::move(source), std::move(then), site);
  }

  // Like Handle::send().
  template <class T, class M>
  [[nodiscard]] Result<> send(Handle<T> target, M&& message, Site site = Site::current()) const {
    decltype(auto) movable = Handle<T>::to_movable(std::forward<M>(message));
    detail::step(detail::Action::send, nullptr, site, movable);
    detail::probe::send(target.bits());
    return detail::send_slowly<T>(*shards_, shards_->calling_shard(), target.bits(), movable);
  }

  // Like weft::resolve().
  template <class T>
  Handle<T> resolve(std::string_view name, Site site = Site::current()) const {
    detail::step(detail::Action::load, nullptr, site);
    return Handle<T>(shards_->directory().find(name, typeid(T)));
  }

  // How many replies came after their caller had given up.
  std::uint64_t late_replies() const { return shards_->late_replies(); }
  // How many accepted messages were destroyed because their isolate ended first.
  std::uint64_t dropped_messages() const { return shards_->dropped_messages(); }

 private:
  detail::Shards* shards_;
};

template <class T>
struct detail::RemoteSend<Handle<T>> {
  template <class M>
  static Result<> send(FiberScheduler& scheduler, Handle<T> target, M&& message, Site site) {
    auto* shards = static_cast<Shards*>(scheduler.extension());
    if (shards == nullptr) return failure(Error::stale_handle);
    return Isolates(*shards).send(target, std::forward<M>(message), site);
  }
};

// Gives a runtime its isolates, once; they last until it shuts down. A bad spec fails with
// Error::bad_setting, and a message that names the field.
[[nodiscard]] std::expected<Isolates, Problem> boot(Runtime& runtime, IsolateSpec spec);

// The same for the calling fiber's runtime.
[[nodiscard]] std::expected<Isolates, Problem> boot(IsolateSpec spec);

}  // namespace weft
