#include "weft/tests/conformance/sockets.h"

namespace weft::conformance {
namespace {

using namespace std::string_literals;
using std::errc;

File file_with(std::string_view path, std::string_view text) {
  File file = File::open(path, {.exclusive = true}).value();
  EXPECT_OK(file.write_at(text, 0));
  return file;
}

std::string read(File& file, std::uint64_t offset, std::size_t size = 100) {
  std::string room(size, '?');
  room.resize(file.read_at(room, offset).value());
  return room;
}

FIBER_TEST(Files, AReadIsShortOnlyAtTheEnd, 1) {
  File file = file_with("a", "abcdef");
  EXPECT_EQ(read(file, 1, 3), "bcd");
  EXPECT_EQ(read(file, 4), "ef");
  EXPECT_EQ(read(file, 6), "");
  EXPECT_EQ(read(file, 1'000'000), "");
}

FIBER_TEST(Files, AWritePastTheEndLeavesAHoleUnlessItIsEmpty, 1) {
  File file = file_with("a", "ab");
  EXPECT_OK(file.write_at("", 100));
  EXPECT_EQ(file.size(), 2U);
  EXPECT_OK(file.write_at("z", 4));
  EXPECT_EQ(read_file("a"), "ab\0\0z"s);
  EXPECT_OK(file.write_at("far", 1ULL << 33U));
  EXPECT_EQ(read(file, (1ULL << 33U) - 1), "\0far"s);
}

FIBER_TEST(Files, AppendsGoToTheEndWhoeverHasMovedIt, 3) {
  File file = file_with("a", "ab");
  File other = File::open("a", {.write = true}).value();
  {
    TaskGroup group;
    for (File* each : {&file, &other, &file})
      group.spawn([each] { EXPECT_OK(each->append("xy")); });
  }
  EXPECT_EQ(read_file("a"), "abxyxyxy");
}

FIBER_TEST(Files, ALockIsOneFilesUntilItCloses, 1) {
  File first = file_with("a", "");
  File second = File::open("a").value();
  EXPECT_OK(first.try_lock());
  EXPECT_OK(first.try_lock());
  EXPECT_ERROR(second.try_lock(), errc::device_or_resource_busy);
  first.close();
  EXPECT_ERROR(first.try_lock(), Error::closed);
  EXPECT_OK(second.try_lock());
}

FIBER_TEST(Files, ReplacingLeavesOneName, 1) {
  EXPECT_OK(make_directories("x//y/z/"));
  EXPECT_OK(make_directories("x/y"));
  EXPECT_OK(replace_file("x/y/z/a", "long and old"));
  EXPECT_OK(replace_file("x/y/z/a", "new"));
  EXPECT_OK(File::open("x/y/z/a", {.write = true, .sync_writes = true}).value().append("er"));
  EXPECT_EQ(read_file("x/y/z/a"), "newer");
  EXPECT_THAT(list_directory("x/y/z").value(), ElementsAre("a"));
  EXPECT_ERROR(make_directories("x/y/z/a"), errc::not_a_directory);
  EXPECT_ERROR(make_directories(""), errc::no_such_file_or_directory);
  EXPECT_ERROR(replace_file("nowhere/a", ""), errc::no_such_file_or_directory);
}

FIBER_TEST(Files, TruncateAndAllocateGiveZeros, 1) {
  File file = file_with("a", "abcdef");
  EXPECT_OK(file.truncate(2));
  EXPECT_OK(file.truncate(3));
  EXPECT_OK(file.allocate(1, 4));
  EXPECT_OK(file.allocate(0, 1));
  EXPECT_OK(file.sync_data());
  EXPECT_EQ(read_file("a"), "ab\0\0\0"s);
  EXPECT_ERROR(file.allocate(0, 0), errc::invalid_argument);
  EXPECT_EQ(File::open("a", {.truncate = true})->size(), 0U);
}

FIBER_TEST(Files, ARenameLeavesAnOpenFileItsContents, 1) {
  File old = file_with("a", "old");
  file_with("b", "new");
  EXPECT_ERROR(rename_file_if_free("b", "a"), errc::file_exists);
  EXPECT_OK(rename_file("b", "a"));
  EXPECT_EQ(read(old, 0), "old");
  EXPECT_EQ(read_file("a"), "new");
  EXPECT_OK(rename_file_if_free("a", "b"));
}

FIBER_TEST(Files, OneThatIsRemovedWhileOpenKeepsWorking, 1) {
  File file = file_with("a", "ab");
  EXPECT_OK(remove_file("a"));
  EXPECT_OK(file.append("c"));
  EXPECT_OK(file.sync());
  EXPECT_EQ(read(file, 0), "abc");
  EXPECT_ERROR(File::open("a"), errc::no_such_file_or_directory);
}

FIBER_TEST(Files, TheWrongKindIsRefusedButCanBeSynced, 1) {
  file_with("a", "ab");
  File read_only = File::open("a").value();
  EXPECT_ERROR(read_only.write_at("x", 0), errc::bad_file_descriptor);
  EXPECT_OK(read_only.sync());
  EXPECT_ERROR(read_file("."), errc::is_a_directory);
  EXPECT_OK(File::open(".")->sync());
  EXPECT_ERROR(File::open("a", {.exclusive = true}), errc::file_exists);
  EXPECT_ERROR(list_directory("a"), errc::not_a_directory);
  read_only.close();
  EXPECT_ERROR(read_only.size(), Error::closed);
}

FIBER_TEST(Files, WhatTheKernelCouldMisreadIsRefused, 1) {
  File file = file_with("a", "ab");
  EXPECT_ERROR(File::open("a\0b"s), errc::invalid_argument);
  EXPECT_ERROR(rename_file("a", "b\0"s), errc::invalid_argument);
  EXPECT_ERROR(File::open(std::string(100'000, 'x')), errc::filename_too_long);
  EXPECT_ERROR(File::open(std::string(256, 'x')), errc::filename_too_long);
  EXPECT_ERROR(File::open(""), errc::no_such_file_or_directory);
  EXPECT_ERROR(list_directory({}), errc::no_such_file_or_directory);
  EXPECT_ERROR(file.write_at("x", UINT64_MAX), errc::invalid_argument);
  EXPECT_ERROR(file.write_at("x", INT64_MAX), errc::invalid_argument);
  EXPECT_ERROR(file.truncate(UINT64_MAX), errc::invalid_argument);
}

FIBER_TEST(Files, DirectIoNeedsAlignmentAndMayEndShort, 1) {
  constexpr std::size_t kPage = Buffer::kAlignment;
  file_with("a", std::string(kPage + 10, 'x'));
  Result<File> file = File::open("a", {.write = true, .direct = true});
  Buffer room = Buffer::aligned(2 * kPage);
  if (!file || file->read_at(room.bytes().first(1), 0))
    GTEST_SKIP() << "this file system has no real O_DIRECT";
  EXPECT_ERROR(file->read_at(room.bytes().first(kPage), 1), errc::invalid_argument);
  EXPECT_ERROR(file->read_at(room.bytes().subspan(1, kPage), 0), errc::invalid_argument);
  EXPECT_ERROR(file->write_at(room.bytes().first(1), 0), errc::invalid_argument);
  EXPECT_EQ(file->read_at(room, 0), kPage + 10);
  EXPECT_OK(file->write_at(room.bytes().first(kPage), kPage));
  EXPECT_TRUE(read_file("a") == std::string(2 * kPage, 'x'));
}

FIBER_TEST(Files, DirectoriesAreMadeListedSyncedAndRemoved, 1) {
  EXPECT_OK(make_directory("d"));
  EXPECT_ERROR(make_directory("d"), errc::file_exists);
  EXPECT_THAT(list_directory("d").value(), ElementsAre());
  for (const char* name : {"d/z", "d/a b\n", "d/.hidden"}) file_with(name, "");
  EXPECT_OK(sync_directory("d"));
  EXPECT_ERROR(remove_directory("d"), errc::directory_not_empty);
  EXPECT_OK(rename_file("d", "e"));
  const std::vector<std::string> names = list_directory("e/").value();
  EXPECT_THAT(names, ElementsAre(".hidden", "a b\n", "z"));
  for (const std::string& name : names) EXPECT_OK(remove_file("e/" + name));
  EXPECT_OK(remove_directory("e"));
  EXPECT_ERROR(sync_directory("e"), errc::no_such_file_or_directory);
}

FIBER_TEST(Files, AnInterruptedCallHasHappenedOnlyIfItSaysSo, 2) {
  File file = file_with("a", "");
  std::uint64_t size = 0;
  for (int i = 0; i < 4; ++i) {
    if (file.append("x", 0us)) ++size;
    if (file.truncate(size + 1, 0us)) ++size;
    const Result<File> other = File::open("a", {}, 0us);
    EXPECT_TRUE(other || other.error() == Error::timed_out);
  }
  EXPECT_EQ(file.size(), size);
}

FIBER_TEST(Files, ClosingLetsCallsInFlightFinish, 1) {
  File file = file_with("a", "");
  TaskGroup group;
  group.spawn([&] { EXPECT_OK(file.append("x")); });
  group.spawn([&] { EXPECT_OK(file.sync()); });
  yield();
  file.close();
  group.join();
  EXPECT_EQ(read_file("a"), "x");
}

// More at once than there are helper threads, and than one buffer holds.
HEAVY_FIBER_TEST(Files, ManyAtOnceAndALongListing, 2) {
  EXPECT_OK(make_directory("d"));
  TaskGroup group;
  for (int i = 0; i < 200; ++i) {
    group.spawn([i] {
      EXPECT_OK(file_with("d/" + std::string(200, 'x') + std::to_string(i), "ab").truncate(1));
    });
  }
  group.join();
  EXPECT_EQ(list_directory("d").value().size(), 200U);
  const std::string text = numbers_up_to(3'000'000);
  file_with("long", text);
  EXPECT_TRUE(read_file("long") == text);
}

}  // namespace
}  // namespace weft::conformance
