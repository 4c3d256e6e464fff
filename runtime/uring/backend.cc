#include "weft/runtime/platform/backend.h"

#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#include <memory>

#include "weft/runtime/platform/trap.h"
#include "weft/runtime/uring/cpus.h"
#include "weft/runtime/uring/membarrier.h"
#include "weft/runtime/uring/ring_port.h"
#include "weft/runtime/uring/signal_watchers.h"
#include "weft/runtime/uring/sockets.h"
#include "weft/runtime/uring/thread.h"

namespace weft {
namespace {

using detail::failure;

uring::Thread* thread_of(detail::Backend::ThreadId id) {
  return reinterpret_cast<uring::Thread*>(id);  // NOLINT(performance-no-int-to-ptr)
}

class UringBackend final : public detail::Backend {
 public:
  Clock::time_point now() override {
    return Clock::time_point(std::chrono::steady_clock::now().time_since_epoch());
  }

  WallClock::time_point wall_time() override { return std::chrono::system_clock::now(); }

  void fill_randomly(std::span<std::byte> bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = getrandom(bytes.data(), bytes.size(), 0);
      if (count < 0 && errno != EINTR)
        detail::trap("getrandom failed: " + detail::from_errno(errno).message());
      bytes = bytes.subspan(std::max<ssize_t>(count, 0));
    }
  }

  unsigned default_workers() override { return uring::usable_cpus(); }

  Result<> preflight() override { return uring::RingPort().open(); }

  std::unique_ptr<detail::Port> make_port(detail::Crew& /*crew*/) override {
    return std::make_unique<uring::RingPort>();
  }

  Result<ThreadId> start_thread(void (*body)(void*), void* argument) override {
    try {
      return reinterpret_cast<ThreadId>(new uring::Thread(body, argument));
    } catch (const std::system_error& error) {
      return failure(error.code());
    }
  }

  void join_thread(ThreadId thread) override { delete thread_of(thread); }

  void detach_thread(ThreadId thread) override {
    std::unique_ptr<uring::Thread>(thread_of(thread))->detach();
  }

  void pause_thread() override { uring::Thread::pause(); }
  void resume_thread(ThreadId thread) override { thread_of(thread)->resume(); }

  void fence_all_threads() override {
    if (const Result<> fenced = uring::fence_all_threads(); !fenced) {
      detail::trap(fenced.error().message());
    }
  }

  Result<int> open_socket(detail::Protocol protocol, Address::Family family) override {
    return uring::open_socket(protocol, family);
  }

  Result<> bind(int descriptor, const detail::Binding& binding) override {
    return uring::bind(descriptor, binding);
  }

  Result<> set_peer(int descriptor, const Address& address) override {
    return uring::set_peer(descriptor, address);
  }

  Result<> set_option(int descriptor, detail::SocketOption option, int value) override {
    return uring::set_option(descriptor, option, value);
  }

  Result<Address> address_of(int descriptor, detail::End end) override {
    return uring::address_of(descriptor, end);
  }

  Result<> shutdown(int descriptor, detail::Shut how) override {
    return uring::shutdown(descriptor, how);
  }

  Result<> try_lock_file(int descriptor) override {
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return {};
    return detail::failure(detail::from_errno(errno == EWOULDBLOCK ? EBUSY : errno));
  }

  // Linux releases the descriptor whatever close returns.
  void close(int descriptor) override { ::close(descriptor); }

  Result<int> watch_signals(detail::SignalSet signals) override {
    return uring::watch_signals(signals);
  }
  void unwatch_signals(int descriptor) override { uring::unwatch_signals(descriptor); }
};

constinit UringBackend instance;

}  // namespace

detail::Backend& detail::backend() { return instance; }

}  // namespace weft
