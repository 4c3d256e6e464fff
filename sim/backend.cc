#include "weft/runtime/platform/backend.h"

#include "weft/sim/network/tcp_connection.h"
#include "weft/sim/network/udp_port.h"
#include "weft/sim/network/unix_connection.h"
#include "weft/sim/port.h"
#include "weft/sim/signal_watcher.h"
#include "weft/sim/world.h"

namespace weft {
namespace sim {
namespace {

using detail::Protocol;

class SimulatedBackend final : public detail::Backend {
 public:
  Clock::time_point now() override {
    const detail::Unwatched unwatched;
    return world().read_clock();
  }

  WallClock::time_point wall_time() override {
    const detail::Unwatched unwatched;
    World& here = running_world();
    here.read_clock();
    return here.process().machine->clock.read_wall(here.timeline.now());
  }

  void fill_randomly(std::span<std::byte> bytes) override {
    const detail::Unwatched unwatched;
    running_world().fill_randomly(bytes);
  }

  unsigned default_workers() override {
    constexpr unsigned kWithoutDirector = 3;
    return world().setup().grain == Grain::operations ? 0 : kWithoutDirector;
  }

  Result<> preflight() override { return {}; }

  std::unique_ptr<detail::Port> make_port(detail::Crew& crew) override {
    const detail::Unwatched unwatched;
    World& here = running_world();
    return std::make_unique<SimulatedPort>(
        crew, here.dispatcher, here.timeline,
        *static_cast<Process&>(here.dispatcher.hiring_team()).machine);
  }

  Result<ThreadId> start_thread(void (*body)(void*), void* argument) override {
    const detail::Unwatched unwatched;
    Dispatcher& dispatcher = running_world().dispatcher;
    return reinterpret_cast<ThreadId>(
        &dispatcher.start_thread(body, argument, dispatcher.hiring_team()));
  }

  void join_thread(ThreadId thread) override {
    const detail::Unwatched unwatched;
    world().dispatcher.join(thread_of(thread));
  }
  void detach_thread(ThreadId /*thread*/) override {}  // It ends with the run.
  void pause_thread() override {
    const detail::Unwatched unwatched;
    world().dispatcher.pause();
  }
  void resume_thread(ThreadId thread) override {
    const detail::Unwatched unwatched;
    world().dispatcher.resume(thread_of(thread));
  }

  // Inside a run the observer sees this first. Outside one there is only this thread.
  void fence_all_threads() override {}

  Result<int> open_socket(Protocol protocol, Address::Family /*family*/) override {
    const detail::Unwatched unwatched;
    Machine& machine = running_world().use_machine();
    if (detail::is_injected(detail::Injection::no_memory)) return refuse(ENOMEM);
    const std::uint64_t id = world().dispatcher.next_id();
    if (protocol == Protocol::tcp) return add(std::make_shared<TcpConnection>(machine, id));
    if (protocol == Protocol::udp) return add(std::make_shared<UdpPort>(machine, id));
    return add(std::make_shared<UnixConnection>(machine, id));
  }

  Result<> bind(int descriptor, const detail::Binding& binding) override {
    const detail::Unwatched unwatched;
    auto bound = device(descriptor)->bind(binding);
    if (!bound) return detail::failure(bound.error());
    device(descriptor) = std::move(*bound);
    return {};
  }

  Result<> set_peer(int descriptor, const Address& address) override {
    const detail::Unwatched unwatched;
    return device(descriptor)->set_peer(address);
  }

  Result<> set_option(int descriptor, detail::SocketOption option, int value) override {
    const detail::Unwatched unwatched;
    return device(descriptor)->set_option(option, value);
  }

  Result<Address> address_of(int descriptor, detail::End end) override {
    const detail::Unwatched unwatched;
    return device(descriptor)->address_of(end);
  }

  Result<> shutdown(int descriptor, detail::Shut how) override {
    const detail::Unwatched unwatched;
    return device(descriptor)->shutdown(how);
  }

  Result<> try_lock_file(int descriptor) override {
    const detail::Unwatched unwatched;
    return device(descriptor)->try_lock();
  }

  void close(int descriptor) override {
    const detail::Unwatched unwatched;
    running_world().dispatcher.pass_through_kernel();
    world().descriptors.close(descriptor);
  }

  Result<int> watch_signals(detail::SignalSet signals) override {
    const detail::Unwatched unwatched;
    running_world().use_machine();
    return add(std::make_shared<SignalWatcher>(signals));
  }

  void unwatch_signals(int descriptor) override { close(descriptor); }

 private:
  static Thread& thread_of(ThreadId id) {
    return *reinterpret_cast<Thread*>(id);  // NOLINT(performance-no-int-to-ptr)
  }

  static World& running_world() {
    world().setup();
    return world();
  }

  static std::shared_ptr<Device>& device(int descriptor) {
    running_world().dispatcher.pass_through_kernel();
    return world().descriptors.at(descriptor);
  }

  static Result<int> add(std::shared_ptr<Device> made) {
    const int number = world().descriptors.add(std::move(made), world().process());
    if (number < 0) return refuse(-number);
    return number;
  }
};

constinit SimulatedBackend instance;

}  // namespace
}  // namespace sim

const bool detail::is_simulator_linked = true;

detail::Backend& detail::backend() { return sim::instance; }

}  // namespace weft
