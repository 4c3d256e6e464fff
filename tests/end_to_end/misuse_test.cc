#include <fstream>
#include <map>

#include <gmock/gmock.h>

namespace weft {
namespace {

using testing::HasSubstr;

TEST(Misuse, GivesOneShortErrorThatNamesTheTypes) {
  const std::map<std::string, std::string> expected = {
      {"WRONG_MESSAGE", "Isolate = Account; Message = Withdraw;"},
      {"WRONG_REQUEST", "Isolate = Account; Message = weft::Call<Withdraw>;"},
      {"NO_REPLY_HANDLER", "Isolate = Account; Message = weft::Reply<Audit>;"},
      {"NO_COMPLETION_HANDLER", "Isolate = Account; Message = weft::Received;"},
      {"NO_END_HANDLER", "Isolate = Account; Message = weft::Ended;"},
      {"HUGE_MESSAGE", "M = Ledger"}};
  for (const auto& [name, types] : expected) {
    std::ifstream file("tests/end_to_end/misuse_errors/" + name);
    std::vector<std::string> lines;
    for (std::string line; std::getline(file, line);) {
      const bool is_include = line.contains(" from bazel-out") || line.contains(" from tests");
      const bool is_quoted_source = line.starts_with("  ") && line.contains(" |");
      if (!is_include && !is_quoted_source) lines.push_back(line);
    }
    SCOPED_TRACE(testing::PrintToString(lines));
    ASSERT_THAT(lines, testing::Contains(HasSubstr(" error: ")).Times(1));
    EXPECT_THAT(lines.front(), HasSubstr(types));
    EXPECT_THAT(lines, testing::Contains(HasSubstr("misuse.cc:")));
    EXPECT_LE(lines.size(), 8U);
  }
}

}  // namespace
}  // namespace weft
