// The half of the seam through which the runtime asks for all that is not deterministic. Linking
// picks the implementation: io_uring, or the simulator. No kernel type appears here.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "weft/runtime/platform/address.h"
#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/error.h"
#include "weft/runtime/platform/list.h"
#include "weft/runtime/platform/operation.h"

namespace weft {

struct ListenOptions {
  int backlog = 4096;
  // SO_REUSEADDR: connections that an earlier listener left behind do not hold the port.
  bool reuse_address = true;
  // SO_REUSEPORT: listeners that all set it share a port, and its connections.
  bool reuse_port = false;
};

}  // namespace weft

namespace weft::detail {

class Crew;
struct Pulse;

// One worker's connection to the world. Only that worker calls it, unless stated.
class Port {
 public:
  virtual ~Port() = default;

  // Each run of the runtime opens the port, from any thread; the worker then enters and at last
  // leaves it. Operations in flight at that time carry on in the next run.
  [[nodiscard]] virtual Result<> open() = 0;
  // With `core`, the thread stays on that one of the CPUs that it may use, counting round.
  // Until it leaves, the port reports each slice that `pulse` shows to be too long.
  virtual void enter(std::optional<unsigned> core, const Pulse& pulse) = 0;
  virtual void leave() = 0;

  // Every submitted operation is reaped exactly once. It may not start before the next reap.
  virtual void submit(Operation& operation) = 0;
  // The operation may complete all the same: its result tells.
  virtual void cancel(Operation& operation) = 0;
  // Never blocks.
  virtual List<Operation> reap() = 0;

  // Blocks until there is something to reap, wake() is called or the deadline has passed. It may
  // return early.
  virtual void sleep(Deadline deadline) = 0;
  // Ends the current sleep, or else the next. Safe from any thread and from a signal handler.
  virtual void wake() = 0;
};

enum class Protocol : std::uint8_t { tcp, udp, unix_stream };
enum class Shut : std::uint8_t { send, recv, both, reset };
enum class End : bool { local, peer };
enum class SocketOption : std::uint8_t {
  no_delay,
  keep_alive,  // In seconds, or 0.
  send_buffer,
  recv_buffer,
  reset_on_close,
};

inline constexpr std::size_t kLongestSocketPath = 107;
inline constexpr int kKeepAliveProbes = 3;

struct Binding {
  Address address;
  std::string_view path;  // Of a Unix socket, in place of the address.
  ListenOptions options;
  bool listens = true;
};

using SignalSet = std::uint64_t;
constexpr SignalSet signal_bit(int number) {
  return SignalSet{1} << static_cast<unsigned>(number - 1);
}
inline constexpr std::size_t kMostSignalWatchers = 64;

// Any thread may call it. Only join_thread and pause_thread block.
class Backend {
 public:
  using ThreadId = std::uintptr_t;

  virtual Clock::time_point now() = 0;
  virtual WallClock::time_point wall_time() = 0;
  virtual void fill_randomly(std::span<std::byte> bytes) = 0;

  // How many workers to run unless told, or 0 if a director adds them as it needs them.
  virtual unsigned default_workers() = 0;
  // Whether a runtime could start, and if not, why.
  [[nodiscard]] virtual Result<> preflight() = 0;
  virtual std::unique_ptr<Port> make_port(Crew& crew) = 0;

  [[nodiscard]] virtual Result<ThreadId> start_thread(void (*body)(void*), void* argument) = 0;
  virtual void join_thread(ThreadId thread) = 0;
  virtual void detach_thread(ThreadId thread) = 0;
  // For a thread that start_thread made: each pause returns after one resume, earlier or later.
  virtual void pause_thread() = 0;
  virtual void resume_thread(ThreadId thread) = 0;
  virtual void fence_all_threads() = 0;

  // TCP sockets have TCP_NODELAY, and IPv6 ones take IPv4 too.
  [[nodiscard]] virtual Result<int> open_socket(Protocol protocol, Address::Family family) = 0;
  [[nodiscard]] virtual Result<> bind(int descriptor, const Binding& binding) = 0;
  // Of a datagram socket.
  [[nodiscard]] virtual Result<> set_peer(int descriptor, const Address& address) = 0;
  [[nodiscard]] virtual Result<> set_option(int descriptor, SocketOption option, int value) = 0;
  [[nodiscard]] virtual Result<Address> address_of(int descriptor, End end) = 0;
  // Shut::both and, for TCP, Shut::reset also end the operations in flight on the socket.
  [[nodiscard]] virtual Result<> shutdown(int descriptor, Shut how) = 0;
  [[nodiscard]] virtual Result<> try_lock_file(int descriptor) = 0;
  // No operation may be in flight on it.
  virtual void close(int descriptor) = 0;

  // A descriptor for await_signal, which can be shut down like a socket, and how to close it.
  [[nodiscard]] virtual Result<int> watch_signals(SignalSet signals) = 0;
  virtual void unwatch_signals(int descriptor) = 0;

 protected:
  ~Backend() = default;
};

// Defined by whichever backend is linked. If the linker cannot find it, add //runtime/uring to the
// binary's deps, or //props to the test's.
Backend& backend();

}  // namespace weft::detail
