#include "weft/runtime/platform/backend.h"

#include <netinet/tcp.h>
#include <unistd.h>

#include <memory>

#include "weft/runtime/platform/trap.h"
#include "weft/runtime/uring/cpus.h"
#include "weft/runtime/uring/membarrier.h"
#include "weft/runtime/uring/ring_port.h"
#include "weft/runtime/uring/thread.h"

namespace weft {
namespace {

using detail::failure;
using detail::from_errno;

Result<> check(long result) {
  if (result < 0) return failure(from_errno(errno));
  return {};
}

Result<> switch_on(int socket, int level, int option) {
  const int on = 1;
  return check(setsockopt(socket, level, option, &on, sizeof on));
}

uring::Thread* thread_of(detail::Backend::ThreadId id) {
  return reinterpret_cast<uring::Thread*>(id);  // NOLINT(performance-no-int-to-ptr)
}

class UringBackend final : public detail::Backend {
 public:
  Clock::time_point now() override {
    return Clock::time_point(std::chrono::steady_clock::now().time_since_epoch());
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

  Result<int> open_socket(Address::Family family) override {
    const int socket =
        ::socket(family == Address::Family::v6 ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (socket < 0) return failure(from_errno(errno));
    // Accepted sockets inherit it from their listener.
    if (const Result<> set = switch_on(socket, IPPROTO_TCP, TCP_NODELAY); !set) {
      close(socket);
      return failure(set.error());
    }
    return socket;
  }

  Result<> listen(int descriptor, const Address& address, int backlog) override {
    uring::SocketAddress local(address);
    Result<> result = switch_on(descriptor, SOL_SOCKET, SO_REUSEADDR);
    if (result) result = check(bind(descriptor, local.get(), local.size));
    return result ? check(::listen(descriptor, backlog)) : result;
  }

  Result<Address> local_address(int descriptor) override {
    uring::SocketAddress local;
    if (getsockname(descriptor, local.get(), &local.size) < 0) return failure(from_errno(errno));
    return local.to_address();
  }

  Result<> shutdown(int descriptor, detail::Shut how) override {
    return check(::shutdown(descriptor, how == detail::Shut::write ? SHUT_WR : SHUT_RDWR));
  }

  // Linux releases the descriptor whatever close returns.
  void close(int descriptor) override { ::close(descriptor); }
};

constinit UringBackend instance;

}  // namespace

detail::Backend& detail::backend() { return instance; }

}  // namespace weft
