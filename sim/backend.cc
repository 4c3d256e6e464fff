#include "weft/runtime/platform/backend.h"

#include "weft/sim/port.h"
#include "weft/sim/world.h"

namespace weft {
namespace sim {
namespace {

class SimulatedBackend final : public detail::Backend {
 public:
  Clock::time_point now() override {
    // Reading it takes time, so that a loop that only watches the clock ends.
    Timeline& timeline = world().timeline;
    timeline.pass(std::chrono::nanoseconds(20));
    return timeline.now();
  }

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

  void join_thread(ThreadId thread) override {
    world().dispatcher.join(
        *reinterpret_cast<Thread*>(thread));  // NOLINT(performance-no-int-to-ptr)
  }

  // Inside a run the observer sees these first. Outside one there is only this thread.
  void yield_thread() override {}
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
  static World& running_world() {
    world().setup();
    return world();
  }
};

constinit SimulatedBackend instance;

}  // namespace

OutsideThread::OutsideThread(std::function<void()> body)
    : body_(std::move(body)),
      thread_(*instance.start_thread([](void* self) { static_cast<OutsideThread*>(self)->body_(); },
                                     this)) {}

OutsideThread::~OutsideThread() { instance.join_thread(thread_); }

}  // namespace sim

detail::Backend& detail::backend() { return sim::instance; }

}  // namespace weft
