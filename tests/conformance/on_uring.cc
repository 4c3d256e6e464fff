#include <csignal>
#include <cstdlib>

#include "weft/tests/conformance/conformance.h"
#include "weft/tests/support/descriptors.h"
#include "weft/tests/support/scratch_directory.h"

namespace weft::conformance {
namespace {

// ThreadSanitizer takes a fiber that an earlier test left behind for a thread, and then allows no
// new threads after a fork.
void die_in_a_fresh_process() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

}  // namespace

void run_program(const Body& program, Weight weight) {
  SKIP_WITHOUT_IO_URING();
  for (int runs = weight == Weight::light ? 10 : 1; runs > 0 && !testing::Test::HasFailure();
       --runs) {
    const ScratchDirectory directory;
    const std::ptrdiff_t before = open_descriptors();
    program();
    EXPECT_EQ(open_descriptors(), before);
  }
}

void raise_signal(int number) { raise(number); }

void expect_trap(const std::string& words, const Body& program) {
  SKIP_WITHOUT_IO_URING();
  die_in_a_fresh_process();
  EXPECT_EXIT(program(), testing::KilledBySignal(SIGABRT), HasSubstr(words));
}

void expect_report(const std::string& words, const Body& program) {
  SKIP_WITHOUT_IO_URING();
  die_in_a_fresh_process();
  EXPECT_EXIT((program(), std::_Exit(0)), testing::ExitedWithCode(0), HasSubstr(words));
}

}  // namespace weft::conformance
