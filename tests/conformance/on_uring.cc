#include <cstdlib>

#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {

void run_program(const Body& program, Weight weight) {
  SKIP_WITHOUT_IO_URING();
  for (int runs = weight == Weight::light ? 10 : 1; runs > 0 && !testing::Test::HasFailure();
       --runs) {
    program();
  }
}

void expect_trap(const std::string& words, const Body& program) {
  SKIP_WITHOUT_IO_URING();
  EXPECT_EXIT(program(), testing::KilledBySignal(SIGABRT), HasSubstr(words));
}

void expect_report(const std::string& words, const Body& program) {
  SKIP_WITHOUT_IO_URING();
  EXPECT_EXIT((program(), std::_Exit(0)), testing::ExitedWithCode(0), HasSubstr(words));
}

}  // namespace weft::conformance
