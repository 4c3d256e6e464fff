// What a message or a spawn costs between workers does not grow with their number.
#include <sstream>

#include <gtest/gtest.h>

#include "weft/tests/support/process.h"

namespace weft {
namespace {

double crossings(const std::string& workload, const std::string& workers) {
  const auto [status, output] =
      Process({"tests/end_to_end/crossings_opt", workload, workers, "200"}).finish();
  EXPECT_EQ(status, 0) << output;
  std::string word;
  double count = -1;
  std::istringstream(output) >> word >> word >> word >> count;
  return count;
}

TEST(Crossings, OfAMessageAreTheSameAmongManyWorkers) {
  for (const std::string workload : {"channel", "mail"}) {
    const double of_two = crossings(workload, "2");
    EXPECT_GE(of_two, 1) << workload;
    EXPECT_NEAR(crossings(workload, "16"), of_two, 0.5) << workload;
    EXPECT_NEAR(crossings(workload, "64"), of_two, 0.5) << workload;
  }
}

TEST(Crossings, OfASpawnAreNextToNone) {
  for (const std::string workload : {"spawn", "go", "spawn-isolate"}) {
    for (const std::string workers : {"2", "16", "64"}) {
      EXPECT_NEAR(crossings(workload, workers), 0, 0.5) << workload << " " << workers;
    }
  }
}

}  // namespace
}  // namespace weft
