// Starting isolates. Each call takes the isolate as a value, which is moved into its slot, or a
// function that returns it, for one that cannot move. Then its init(), if it has one, runs at once.
//
// They fail with Error::arena_full, Error::type_not_registered, Error::init_failed (it crashed),
// Error::no_such_shard, or Error::cancelled after a drain's deadline and during the shutdown.
#pragma once

#include "weft/runtime/isolate/handle.h"

namespace weft {
namespace detail {

template <class Source>
struct Made {
  using Type = Source;
};

template <std::invocable Source>
struct Made<Source> {
  using Type = std::invoke_result_t<Source>;
};

template <class Source>
using IsolateOf = Made<std::decay_t<Source>>::Type;

// `Source` is a reference type: an rvalue is moved from only if there is a slot for it.
template <class Source>
[[gnu::always_inline]] inline Result<Handle<IsolateOf<Source>>> spawn_here(Source&& source,
                                                                           Site site) {
  ThreadState& thread = this_thread();
  Shard* shard = Shard::of(thread, site);
  using T = IsolateOf<Source>;
  Arena* arena = shard != nullptr ? shard->arena_of<T>() : nullptr;
  if (arena == nullptr) [[unlikely]] {
    return failure(Error::type_not_registered);
  }
  const WindDown& wind_down = thread.scheduler->wind_down();
  const bool is_winding_down = wind_down.has_begun();
  if (is_winding_down && wind_down.is_cancelling()) [[unlikely]] {
    return failure(Error::cancelled);
  }
  const Result<std::uint64_t> id = arena->spawn<T>(thread, std::forward<Source>(source), site);
  if (!id) [[unlikely]] {
    return failure(id.error());
  }
  if (is_winding_down) [[unlikely]] {
    if (Slot* slot = arena->find(*id)) arena->tell_of_drain(*slot);
  }
  return Handle<T>(IsolateId(IsolateId::Bits{*id}));
}

// Has a shard call `job`, while the calling fiber waits.
Result<> call_on_shard(unsigned shard, const std::function<void()>& job, Site site);

// An envelope for work on a shard, which the caller fills and posts.
Result<Envelope*> envelope_for_shard(Shards& shards, unsigned shard, Envelope::Size size);

template <class Source, class Then>
Result<> spawn_later(Shards& shards, unsigned shard, Source source, Then then, Site site) {
  struct Job {
    Source source;
    [[no_unique_address]] Then then;
    Site site;
  };
  static_assert(sizeof(Job) <= Envelope::kLargeRoom,
                "the isolate and the callback may have 888 bytes together: pass a function that "
                "makes the isolate");
  step(Action::spawn, nullptr, site);
  const Result<Envelope*> envelope = envelope_for_shard(shards, shard, Envelope::kSizeFor<Job>);
  if (!envelope) return failure(envelope.error());
  (*envelope)->enclose(Job{std::move(source), std::move(then), site});
  (*envelope)->open = [](Parcel& parcel) {
    auto& opened = static_cast<Envelope&>(parcel);
    Job& job = opened.enclosed<Job>();
    try {
      job.then(spawn_here(std::move(job.source), job.site));
    } catch (...) {
      report_uncollected("the callback of a spawn", std::current_exception(), job.site);
    }
    std::destroy_at(&job);
    EnvelopePool::give_back(opened, Shard::current());
  };
  shards.scheduler().post(**envelope, shard);
  return {};
}

}  // namespace detail

// On the caller's shard, from a fiber or an isolate.
template <class Source>
[[nodiscard, gnu::always_inline]] inline Result<Handle<detail::IsolateOf<Source>>> spawn_isolate(
    Source&& source, Site site = Site::current()) {
  return detail::with_one_branch([&source, site] [[gnu::always_inline]] () {
    detail::step(detail::Action::spawn, nullptr, site);
    return detail::spawn_here(std::forward<Source>(source), site);
  });
}

// On any shard, from a fiber, which waits for the outcome even if it is cancelled.
template <class Source>
[[nodiscard]] Result<Handle<detail::IsolateOf<Source>>> spawn_isolate_on(
    unsigned shard, Source&& source, Site site = Site::current()) {
  Result<Handle<detail::IsolateOf<Source>>> outcome;
  auto job = [&] { outcome = detail::spawn_here(std::forward<Source>(source), site); };
  const Result<> called = detail::call_on_shard(shard, std::ref(job), site);
  if (!called) return detail::failure(called.error());
  return outcome;
}

// On any shard, from a fiber or an isolate, without waiting. Unless this fails (it may also with
// Error::pool_exhausted), that shard calls then(Result<Handle<T>>), which must not block.
template <class Source, std::invocable<Result<Handle<detail::IsolateOf<Source>>>> Then>
[[nodiscard]] Result<> spawn_isolate_on(unsigned shard, Source source, Then then,
                                        Site site = Site::current()) {
  const detail::Shard* here = detail::Shard::current(site);
  if (here == nullptr) return detail::failure(Error::type_not_registered);
  return detail::spawn_later(here->all(), shard, std::move(source), std::move(then), site);
}

}  // namespace weft
