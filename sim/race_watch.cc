#include "weft/sim/race_watch.h"

#ifdef WEFT_TSAN

#include <elf.h>
#include <link.h>

#include <span>

#include "weft/sim/memory.h"

extern "C" {
void AnnotateIgnoreSyncBegin(const char* file, int line);
void AnnotateIgnoreSyncEnd(const char* file, int line);
void AnnotateBenignRaceSized(const char* file, int line, const void* start, std::size_t size,
                             const char* reason);
void __tsan_ignore_thread_end();
}

namespace weft::sim::race_watch {
namespace {

using detail::happens_after;
using detail::happens_before;

constexpr unsigned kOrdered = 0;
constexpr unsigned kUnordered = __tsan_switch_to_fiber_no_sync;

constinit bool finds_races = true;
// Tokens.
constinit char all_work = 0;
constinit char settled_work = 0;  // What every thread comes after.

void* new_unordered_fiber() {
  AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
  void* fiber = __tsan_create_fiber(0);
  AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
  return fiber;
}

// Has another TSan fiber do `deed`, on this stack.
void relay(void* fiber, unsigned there, unsigned back, void (*deed)(void*), void* token) {
  void* self = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(fiber, there);
  if (deed != nullptr) deed(token);
  __tsan_switch_to_fiber(self, back);
}

// Real threads would each have their own, errno included.
int excuse_thread_locals(dl_phdr_info* module, std::size_t /*size*/, void* /*argument*/) {
  for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    if (segment.p_type != PT_TLS || module->dlpi_tls_data == nullptr) continue;
    AnnotateBenignRaceSized(__FILE__, __LINE__, module->dlpi_tls_data, segment.p_memsz,
                            "thread_local");
  }
  return 0;
}

}  // namespace

void begin(bool is_on) {
  [[maybe_unused]] static const int excused = dl_iterate_phdr(excuse_thread_locals, nullptr);
  finds_races = is_on;
  __tsan_release(&settled_work);
}

void gather() { happens_after(&all_work); }

void start(Thread& thread) { thread.tsan_fiber = new_unordered_fiber(); }

void depart(const Thread& from, const Thread& to) {
  happens_before(&all_work);
  // Only a test's own notes can be shared between processes.
  if (!finds_races || from.team != to.team) {
    gather();
    happens_before(&settled_work);
  }
}

void arrive() { happens_after(&settled_work); }

// TSan does not let a fiber end while it is unwatched.
void abandon(Thread& thread) {
  if (!thread.has_begun) return;
  relay(thread.tsan_fiber, kUnordered, kUnordered, [](void*) { __tsan_ignore_thread_end(); }, {});
}

// TSan ignores fences. So one helper holds what the thread had done at its last release fence, and
// another what its next acquire fence will bring.
void access(Thread& thread, const detail::Access& access, bool is_write) {
  using detail::Action;
  const auto made = [](void*& fiber) {
    return fiber != nullptr ? fiber : fiber = new_unordered_fiber();
  };
  if (access.action == Action::fence) {
    if (acquires(access.order)) relay(made(thread.acquirable), kUnordered, kOrdered, nullptr, {});
    if (releases(access.order)) relay(made(thread.fenced), kOrdered, kUnordered, nullptr, {});
  }
  if (access.size == 0) return;
  if (access.action != Action::store && acquires(access.order)) {
    happens_after(access.object);
  } else if (access.action != Action::store && !access.is_internal) {
    relay(made(thread.acquirable), kUnordered, kUnordered, __tsan_acquire, access.object);
  }
  if (is_write && releases(access.order)) {
    happens_before(access.object);
  } else if (is_write && thread.fenced != nullptr) {
    relay(thread.fenced, kUnordered, kUnordered, __tsan_release, access.object);
  }
}

}  // namespace weft::sim::race_watch

#endif
