#include <filesystem>
#include <fstream>

#include "weft/runtime/io.h"
#include "weft/runtime/uring/cpus.h"
#include "weft/tests/support/matchers.h"

namespace weft {
namespace {

TEST(Addresses, ParseAndPrint) {
  EXPECT_EQ(Address::parse(" 127.0.0.1\r\n", 80), Address::loopback(80));
  EXPECT_EQ(Address::parse("FE80::1", 443)->to_string(), "[fe80::1]:443");
  for (const char* bad : {"", "localhost", "1.2.3", "1.2.3.4:80"}) {
    EXPECT_ERROR(Address::parse(bad, 1), std::errc::invalid_argument);
  }
}

TEST(Errors, EqualTheirErrnoAndHaveWords) {
  EXPECT_EQ(make_error_code(Error::cancelled), std::errc::operation_canceled);
  EXPECT_EQ(make_error_code(Error::mailbox_full).message(), "mailbox full");
}

TEST(Deadlines, SaturateInPlaceOfOverflowing) {
  EXPECT_TRUE(Deadline(std::chrono::hours::max()).is_never());
  const Deadline past = std::chrono::hours::min();
  EXPECT_LE(past.time(), Clock::now());
}

TEST(TypeNames, LoseTheirNamespaces) {
  struct Local {};
  EXPECT_EQ(detail::describe(typeid(std::pair<Local, const Address*>)),
            "pair<Local, Address const*>");
}

TEST(Cpus, FollowTheTightestQuota) {
  const std::filesystem::path root = std::filesystem::path(testing::TempDir()) / "cgroup";
  const auto write = [&](const std::filesystem::path& path, const char* text) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
    return root / path;
  };
  write("a/cpu.max", "250000 100000\n");
  write("a/b/cpu.max", "max 100000\n");
  write("cpu/old/cpu.cfs_quota_us", "50000\n");
  write("cpu/old/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(uring::cap_by_quotas(8, write("unified", "0::/a/b\n"), root), 3U);
  EXPECT_EQ(uring::cap_by_quotas(8, write("legacy", "4:cpuset:/a\n3:cpu,cpuacct:/old\n"), root),
            1U);
  EXPECT_EQ(uring::cap_by_quotas(8, root / "absent", root), 8U);
}

}  // namespace
}  // namespace weft
