#include "weft/tests/harness/find.h"
#include "weft/tests/linking/tally.h"

namespace weft::props {
namespace {

TEST(SharedLibrary, HasItsSchedulePoints) {
  EXPECT_EQ(kind_of(find([] { EXPECT_EQ(tally::count_to_two(false), 2); })),
            FailureKind::assertion);
  EXPECT_EQ(find([] { EXPECT_EQ(tally::count_to_two(true), 2); }).report, "");
}

}  // namespace
}  // namespace weft::props
