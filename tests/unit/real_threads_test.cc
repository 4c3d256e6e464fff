// What only a real kernel can show.
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "weft/runtime/io.h"
#include "weft/tests/support/descriptors.h"
#include "weft/tests/support/matchers.h"

namespace weft {
namespace {

using namespace std::chrono_literals;

long times_this_thread_slept() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

TEST(RealThreads, DefaultWorkersFollowTheAffinityMask) {
  SKIP_WITHOUT_IO_URING();
  std::jthread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    const std::thread::id caller = std::this_thread::get_id();
    EXPECT_TRUE(Runtime().run([&] {
      EXPECT_EQ(worker_count(), 1U);
      EXPECT_EQ(std::this_thread::get_id(), caller);
    }));
  });
}

TEST(RealThreads, WorkersCanBePinnedForARun) {
  SKIP_WITHOUT_IO_URING();
  const auto allowed = [] {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    return CPU_COUNT(&mask);
  };
  const int before = allowed();
  std::array<int, 2> cpus{};
  Runtime runtime({.workers = 2, .pin_to_cores = true});
  for (const unsigned worker : {0U, 1U}) {
    EXPECT_OK(runtime.spawn({.worker = worker}, [&, worker] {
      EXPECT_EQ(allowed(), 1);
      cpus.at(worker) = sched_getcpu();
    }));
  }
  EXPECT_TRUE(runtime.run());
  EXPECT_EQ(cpus[0] != cpus[1], before > 1);
  EXPECT_EQ(allowed(), before);
}

// Counted and not timed: a worker that kept napping would sleep hundreds of times, and one that
// spun, never.
TEST(RealThreads, IdleWorkersSleep) {
  SKIP_WITHOUT_IO_URING();
  Runtime runtime({.workers = 3});
  for (unsigned worker = 0; worker < 3; ++worker) {
    EXPECT_OK(runtime.spawn({.worker = worker}, [] {
      const long before = times_this_thread_slept();
      EXPECT_OK(sleep(500ms));
      EXPECT_THAT(times_this_thread_slept() - before,
                  testing::AllOf(testing::Ge(1), testing::Le(100)));
    }));
  }
  EXPECT_TRUE(runtime.run());
}

TEST(RealThreads, SignalHandlerCanStopARun) {
  SKIP_WITHOUT_IO_URING();
  static Runtime* running = nullptr;
  Runtime runtime({.workers = 2});
  running = &runtime;
  std::signal(SIGUSR1, [](int /*signal*/) { running->stop(); });
  EXPECT_TRUE(runtime.run_until_stopped([] { std::raise(SIGUSR1); }));
}

TEST(RealThreads, SelectStarvesNoChannel) {
  SKIP_WITHOUT_IO_URING();
  std::array<int, 3> chosen{};
  EXPECT_TRUE(Runtime({.workers = 1}).run([&] {
    Channel<int> always_ready(0);
    always_ready.close();
    const auto count = [&](int which) {
      return on_recv(always_ready, [&chosen, which](Result<int> /*item*/) { ++chosen.at(which); });
    };
    for (int i = 0; i < 300; ++i) EXPECT_OK(select(count(0), count(1), count(2)));
  }));
  EXPECT_THAT(chosen, testing::Each(testing::Gt(50)));
}

// The slice computes for about as long as it may, so that it is found out just as it blocks.
TEST(RealThreads, ASliceThatBlocksIsReportedAndItsCallIsNotCutShort) {
  SKIP_WITHOUT_IO_URING();
  const int reported = eventfd(0, EFD_SEMAPHORE);
  set_log_sink([&](const LogLine& /*line*/) { eventfd_write(reported, 1); });
  for (auto work = 0us; work < 3ms; work += 10us) {
    EXPECT_TRUE(Runtime({.workers = 1, .longest_slice = 1ms}).run([&] {
      for (const Deadline end = work; Clock::now() < end.time();) {
      }
      pollfd wanted{.fd = reported, .events = POLLIN};
      EXPECT_EQ(poll(&wanted, 1, -1), 1);
      eventfd_t one = 0;
      eventfd_read(reported, &one);
    }));
  }
  set_log_sink(nullptr);
  close(reported);
}

TEST(RealThreads, RunsOnOneThreadAndShutsDownOnAnotherWithNoDescriptorLeft) {
  SKIP_WITHOUT_IO_URING();
  const std::ptrdiff_t before = open_descriptors();
  std::error_code told;
  {
    Runtime runtime({.workers = 2});
    const auto main = [&] {
      TcpListener listener = TcpListener::listen(Address::loopback()).value();
      TcpStream client = TcpStream::connect(listener.local_address().value()).value();
      stop();
      told = error_of(client.recv());
    };
    std::jthread([&] { EXPECT_TRUE(runtime.run(main)); }).join();
  }
  EXPECT_EQ(told, Error::cancelled);
  EXPECT_EQ(open_descriptors(), before);
}

}  // namespace
}  // namespace weft
