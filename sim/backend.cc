#include "weft/runtime/platform/backend.h"

#include "weft/sim/port.h"
#include "weft/sim/world.h"

namespace weft {
namespace sim {
namespace {

class SimulatedBackend final : public detail::Backend {
 public:
  Clock::time_point now() override { return world().read_clock(); }

  unsigned default_workers() override {
    constexpr unsigned kWithoutDirector = 3;
    return world().setup().grain == Grain::operations ? 0 : kWithoutDirector;
  }

  Result<> preflight() override { return {}; }

  std::unique_ptr<detail::Port> make_port(detail::Crew& crew) override {
    World& running = running_world();
    return std::make_unique<SimulatedPort>(crew, running.dispatcher, running.timeline,
                                           running.network);
  }

  Result<ThreadId> start_thread(void (*body)(void*), void* argument) override {
    return reinterpret_cast<ThreadId>(&running_world().dispatcher.start_thread(body, argument));
  }

  void join_thread(ThreadId thread) override { world().dispatcher.join(thread_of(thread)); }
  void detach_thread(ThreadId /*thread*/) override {}  // It ends with the run.
  void pause_thread() override { world().dispatcher.pause(); }
  void resume_thread(ThreadId thread) override { world().dispatcher.resume(thread_of(thread)); }

  // Inside a run the observer sees this first. Outside one there is only this thread.
  void fence_all_threads() override {}

  Result<int> open_socket(Address::Family family) override {
    return running_world().network.open(family);
  }

  Result<> listen(int descriptor, const Address& address, int backlog) override {
    return running_world().network.listen(descriptor, address, backlog);
  }

  Result<Address> local_address(int descriptor) override {
    return running_world().network.local_address(descriptor);
  }

  Result<> shutdown(int descriptor, detail::Shut how) override {
    return running_world().network.shutdown(descriptor, how);
  }

  void close(int descriptor) override { running_world().network.close(descriptor); }

 private:
  static Thread& thread_of(ThreadId id) {
    return *reinterpret_cast<Thread*>(id);  // NOLINT(performance-no-int-to-ptr)
  }

  static World& running_world() {
    world().setup();
    return world();
  }
};

constinit SimulatedBackend instance;

}  // namespace

}  // namespace sim

detail::Backend& detail::backend() { return sim::instance; }

}  // namespace weft
