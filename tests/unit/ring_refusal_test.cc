// The ways in which a machine refuses io_uring.
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <fstream>
#include <iostream>

#include <liburing.h>

#include "weft/tests/support/descriptors.h"
#include "weft/tests/support/matchers.h"
#include "weft/tests/support/seccomp.h"
#include "weft/tests/support/tracked.h"

namespace {
int rings_left = -1;  // Negative for no limit.
int refusal = 0;
}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int io_uring_queue_init_params(unsigned entries, io_uring* ring, io_uring_params* parameters) {
  if (rings_left == 0) return -refusal;
  if (rings_left > 0) --rings_left;
  const auto real = reinterpret_cast<decltype(&io_uring_queue_init_params)>(
      dlsym(RTLD_NEXT, "io_uring_queue_init_params"));
  return real(entries, ring, parameters);
}

namespace weft {
namespace {

TEST(Rings, ARefusalNamesItsCauseAndUndoesTheEarlierOnes) {
  SKIP_WITHOUT_IO_URING();
  const std::ptrdiff_t before = open_descriptors();
  for (const auto& [number, cure] : {std::pair(ENOMEM, "ulimit -l"), std::pair(EPERM, "seccomp"),
                                     std::pair(EINVAL, "Linux 6.1")}) {
    for (const int granted : {0, 1, 15}) {
      Census census;
      rings_left = granted;
      refusal = number;
      EXPECT_THAT(
          problem_of(Runtime({.workers = 16}).run([token = census.token()] { ADD_FAILURE(); })),
          testing::HasSubstr(cure));
      EXPECT_EQ(census.alive(), 0);
      EXPECT_EQ(open_descriptors(), before);
    }
  }
  rings_left = -1;
}

// In a child process, which prints what preflight() and a run of 16 workers say after `restrict`.
void expect_told(const std::function<void()>& restrict, const std::string& pattern) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto child = [&] {
    // UBSan opens a pipe to check a type that it has not seen, and there may be no descriptor left.
    // So it sees a refusal first.
    rings_left = 0;
    refusal = EMFILE;
    problem_of(Runtime({.workers = 1}).run([] {}));
    rings_left = -1;
    restrict();
    const std::string foreseen = error_of(preflight()).message();
    std::cerr << foreseen << " | "
              << problem_of(Runtime({.workers = 16}).run([] { std::cerr << "ran"; })) << '.';
    std::_Exit(0);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), pattern);
}

// In a user namespace this may fail, but root has no privilege over rings there.
void drop_privileges() {
  constexpr uid_t kNobody = 65'534;
  if (geteuid() == 0) std::ignore = setuid(kNobody);
}

TEST(Rings, AFilterOnAnyCallThatTheShippedEntryAllowsIsNamed) {
  SKIP_WITHOUT_IO_URING();
  std::string entry;
  std::getline(std::ifstream("runtime/uring/seccomp.json"), entry, '\0');
  const std::map<std::string, unsigned> calls = {{"io_uring_setup", SYS_io_uring_setup},
                                                 {"io_uring_enter", SYS_io_uring_enter},
                                                 {"io_uring_register", SYS_io_uring_register},
                                                 {"membarrier", SYS_membarrier}};
  for (const auto& call : calls) {
    EXPECT_THAT(entry, testing::HasSubstr('"' + call.first + '"'));
    for (const unsigned error : {EPERM, ENOSYS}) {
      expect_told([&] { drop_privileges(), std::ignore = refuse_system_call(call.second, error); },
                  "seccomp.* \\| .*seccomp");
    }
  }
}

TEST(Rings, NeedNoRootAndNameTheLimitThatAUserHits) {
  SKIP_WITHOUT_IO_URING();
  const auto limited = [](auto resource, rlim_t most) {
    return [=] {
      const rlimit limit{most, most};
      setrlimit(resource, &limit);
      drop_privileges();
    };
  };
  expect_told(drop_privileges, "Success \\| ran\\.");
  expect_told(limited(RLIMIT_NOFILE, 24), "Success \\| .*ulimit -n");
  // Only some kernels count rings against this one.
  expect_told(limited(RLIMIT_MEMLOCK, 0), R"(ulimit -l.* \| .*ulimit -l|Success \| ran\.)");
}

}  // namespace
}  // namespace weft
