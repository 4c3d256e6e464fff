// What only the real backend's I/O shows.
#include <netdb.h>
#include <sys/stat.h>

#include <semaphore>

#include "weft/runtime/io.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/scratch_directory.h"

namespace {
std::counting_semaphore lookups_begun(0);
std::counting_semaphore resolver_answers(0);
}  // namespace

// In place of the C library's, so that no question leaves the machine.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int getaddrinfo(const char* name, const char* /*service*/, const addrinfo* /*hints*/,
                addrinfo** /*found*/) {
  if (std::string_view(name) == "nobody") return EAI_NONAME;
  if (std::string_view(name) == "slow") {
    lookups_begun.release();
    resolver_answers.acquire();
  }
  return EAI_AGAIN;
}

namespace weft {
namespace {

using namespace std::chrono_literals;

void run_on_one_worker(const std::function<void()>& body) {
  SKIP_WITHOUT_IO_URING();
  const ScratchDirectory directory;
  EXPECT_EQ(problem_of(Runtime({.workers = 1}).run(body)), "");
}

TEST(KernelIo, ALookupTellsNoSuchHostFromNoAnswer) {
  run_on_one_worker([] {
    EXPECT_ERROR(look_up_host("nobody", 1), Error::unknown_host);
    EXPECT_ERROR(look_up_host("unanswered", 1), Error::lookup_failed);
  });
}

TEST(KernelIo, ADeadResolverHoldsUpNeitherTheDiskNorTheShutdown) {
  constexpr int kLookups = 20;
  int begun = 0;
  run_on_one_worker([&] {
    TaskGroup group;
    for (int i = 0; i < kLookups; ++i)
      group.spawn([] { EXPECT_ERROR(look_up_host("slow", 1), Error::cancelled); });
    for (; begun < 8; ++begun) blocking([] { lookups_begun.acquire(); }).value();
    EXPECT_OK(sync_directory("."));
    group.cancel();
  });
  EXPECT_FALSE(lookups_begun.try_acquire());
  resolver_answers.release(begun);
}

// Nobody writes to the pipe, so the kernel has to wait.
TEST(KernelIo, AFileThatWaitsLeavesItsWorkerFree) {
  run_on_one_worker([] {
    ASSERT_EQ(mkfifo("pipe", 0600), 0);
    File pipe = File::open("pipe", {.write = true}).value();
    std::string room(1, '\0');
    const auto reader = go([&] { return pipe.read_at(room, 0); }).value();
    EXPECT_OK(sleep(1ms));
    reader.cancel();
    EXPECT_ERROR(reader.join().value(), Error::cancelled);
  });
}

TEST(KernelIo, ASignalGetsItsHandlerBackFromTheLastWatcher) {
  static volatile std::sig_atomic_t handled = 0;
  std::signal(SIGUSR2, [](int /*number*/) { handled = handled + 1; });
  std::vector<Signals> watchers;
  Result<Signals> next;
  while ((next = Signals::watch({SIGUSR2}))) watchers.push_back(std::move(*next));
  EXPECT_EQ(watchers.size(), 64U);
  EXPECT_ERROR(next, std::errc::too_many_files_open);
  watchers.resize(1);
  raise(SIGUSR2);
  EXPECT_EQ(handled, 0);
  watchers.clear();
  raise(SIGUSR2);
  EXPECT_EQ(handled, 1);
  std::signal(SIGUSR2, SIG_DFL);
}

TEST(Checks, DoNothingInProduction) {
  always(false, "unchecked");
  sometimes(false, "unchecked");
  EXPECT_FALSE(buggify());
}

}  // namespace
}  // namespace weft
