#include "weft/tests/world/world.h"

namespace weft::props {
namespace {

// A node that has run `entry` on these files, and then lost power.
struct Blackout {
  Blackout(std::map<std::string, std::string> files, std::function<void()> entry)
      : node(cluster.add({.name = "a", .files = std::move(files)}, std::move(entry))) {
    node.join().value();
    node.cut_power();
  }
  std::string operator[](std::string_view path) const {
    return node.read_file(path).value_or("none");
  }

  Cluster cluster;
  Node node;
};

File open(std::string_view path) { return File::open(path, {.create = true}).value(); }

void expect_each_of(std::initializer_list<std::string_view> outcomes, const std::string& outcome) {
  EXPECT_THAT(outcomes, testing::Contains(outcome));
  for (const std::string_view each : outcomes) sometimes(outcome == each, each);
}

WEFT_PROPERTY(Disk, WhatIsReplacedOrWrittenWithSyncSurvivesPowerLoss, (), .runs = 50) {
  const auto write = [] {
    make_directories("a/b").value();
    replace_file("a/b/f", "one").value();
    File::open("a/b/f", {.write = true, .sync_writes = true}).value().append(" two").value();
  };
  EXPECT_EQ(Blackout({}, write)["a/b/f"], "one two");
}

WEFT_PROPERTY(Disk, PowerLossKeepsAnySubsetOfUnsyncedSectorsWhole, (), .runs = 300) {
  const std::string text = Blackout({{"f", std::string(1536, '0')}}, [] {
    open("f").write_at(std::string(1536, '1'), 0).value();
  })["f"];
  ASSERT_EQ(text.size(), 1536U);
  std::string sectors;
  for (std::size_t start = 0; start < text.size(); start += 512) {
    EXPECT_EQ(text.substr(start, 512), std::string(512, text[start]));
    sectors += text[start];
  }
  expect_each_of({"000", "001", "010", "011", "100", "101", "110", "111"}, sectors);
}

WEFT_PROPERTY(Disk, AnUnsyncedTailMayBeLostTornOrZeros, (), .runs = 300) {
  std::string text = Blackout({{"f", ""}}, [] {
    File file = open("f");
    file.append("a").value();
    file.sync_data().value();
    file.append("b").value();
    file.append("c").value();
  })["f"];
  std::ranges::replace(text, '\0', '_');
  expect_each_of({"a", "a_", "ab", "a__", "ab_", "abc"}, text);
}

WEFT_PROPERTY(Disk, AnUnsyncedTruncationMayBeUndone, (), .runs = 300) {
  std::string text = Blackout(
      {{"f", "old"}}, [] { File::open("f", {.truncate = true})->append("n").value(); })["f"];
  std::ranges::replace(text, '\0', '_');
  expect_each_of({"old", "", "_", "n"}, text);
}

WEFT_PROPERTY(Disk, ASyncCoversOnlyWritesThatHadFinished, (), .runs = 100) {
  const Blackout blackout({{"f", "0"}}, [] {
    File file = open("f");
    TaskGroup group;
    group.spawn([&] { file.write_at("1", 0).value(); });
    file.sync().value();
  });
  expect_each_of({"0", "1"}, blackout["f"]);
}

WEFT_PROPERTY(Disk, ANameIsDurableOnlyAfterItsDirectoryIsSynced,
              (bool syncs_file, bool syncs_directory), .runs = 400) {
  const Blackout blackout({{"d/f", "old"}}, [=] {
    File file = open("d/new");
    file.append("new").value();
    if (syncs_file) file.sync().value();
    rename_file("d/new", "d/f").value();
    if (syncs_directory) sync_directory("d").value();
    sync_directory(".").value();
  });
  const std::string text = blackout["d/f"];
  if (syncs_file && syncs_directory) {
    EXPECT_EQ(text + blackout["d/new"], "newnone");
  } else if (syncs_file) {
    expect_each_of({"oldnone", "oldnew", "newnone"}, text + blackout["d/new"]);
  } else {
    sometimes(text.empty(), "the name outruns the data");
  }
}

WEFT_PROPERTY(Disk, RenamesNeverLoseOrDoubleADurableFile, (), .runs = 300) {
  const Blackout blackout({{"d/a", "1"}, {"e/b", "2"}}, [] {
    rename_file("d/a", "e/a").value();
    rename_file("e/b", "d/a").value();
    rename_file("e/a", "c").value();
    remove_directory("e").value();
    if (random_below(2) == 0) sync_directory("d").value();
  });
  std::string found;
  for (const char* path : {"d/a", "e/a", "e/b", "c"})
    found += blackout[path] == "none" ? "" : blackout[path];
  expect_each_of({"12", "21"}, found);
}

WEFT_PROPERTY(Disk, AKillKeepsThePageCacheAndMayCutAWriteInFlight, (), .runs = 100) {
  Cluster cluster;
  const Node node = cluster.add("a", [] {
    File file = open("f");
    file.append("a").value();
    go([&] { file.append("b").value(); }).value();
    this_node().kill();
  });
  node.join().value();
  settle();
  expect_each_of({"a", "ab"}, node.read_file("f").value());
}

WEFT_PROPERTY(Disk, AFailedSyncDropsItsWritesThoughTheNextSucceeds, (), .runs = 50) {
  const Blackout blackout({{"f", "0"}}, [] {
    File file = open("f");
    file.write_at("1", 0).value();
    this_node().inject(Fault::sync_failure);
    EXPECT_ERROR(file.sync(), std::errc::io_error);
    EXPECT_OK(file.sync());
    expect_each_of({"0", "1"}, read_file("f").value());
  });
  EXPECT_EQ(blackout["f"], "0");
}

WEFT_PROPERTY(Disk, AFullOneTakesPartOfAWriteAndStillOverwrites, (), .runs = 10) {
  File file = open("f");
  open("other").append("12").value();
  this_node().set_free_space(2);
  EXPECT_ERROR(file.append("abc"), std::errc::no_space_on_device);
  EXPECT_ERROR(file.allocate(0, 3), std::errc::no_space_on_device);
  EXPECT_OK(file.write_at("A", 0));
  EXPECT_OK(remove_file("other"));
  EXPECT_OK(file.append("d"));
  EXPECT_EQ(read_file("f"), "Abd");
}

WEFT_PROPERTY(Disk, HolesTakeNoSpaceUntilTheyAreWritten, (), .runs = 5) {
  this_node().set_free_space(10);
  File file = open("f");
  EXPECT_OK(file.truncate(1U << 30U));
  EXPECT_OK(file.allocate(100, 4));
  EXPECT_OK(file.write_at("0123456789", 97));
  EXPECT_ERROR(file.write_at("x", 0), std::errc::no_space_on_device);
  EXPECT_OK(file.truncate(0));
  EXPECT_ERROR(file.append("0123456789x"), std::errc::no_space_on_device);
  EXPECT_EQ(file.size(), 10U);
}

WEFT_PROPERTY(Disk, ALongAppendCanBeCutShort, (std::uint8_t way), .runs = 300) {
  Cluster cluster;
  const Node node = cluster.add({.name = "a", .files = {{"f", ""}}}, [=] {
    File file = open("f");
    if (way % 3 == 0) this_node().inject(Fault::disk_error);
    const auto writer = go([&] { return file.append(std::string(16'384, 'x')); }).value();
    if (way % 3 == 1) this_node().kill();
    std::ignore = writer.join();
  });
  node.join().value();
  if (way % 3 == 2) node.cut_power();
  const bool is_cut = node.read_file("f")->size() % 16'384 != 0;
  sometimes(is_cut && way % 3 == 0, "by an error");
  sometimes(is_cut && way % 3 == 1, "by a kill");
  sometimes(is_cut && way % 3 == 2, "by a power loss");
}

WEFT_PROPERTY(Disk, EachDescriptorHearsOfAFailedSyncOnce, (), .runs = 5) {
  File writer = open("f");
  this_node().inject(Fault::sync_failure);
  EXPECT_ERROR(open("f").sync(), std::errc::io_error);
  EXPECT_ERROR(writer.sync(), std::errc::io_error);
  EXPECT_OK(writer.sync());
}

TEST(Disk, AFileThatTheTestWritesSyncsNothingElseAndAReportSaysWhatWasLost) {
  const Finding found = find([] {
    Cluster cluster;
    const Node node = cluster.add("a", [] {
      open("wal").append("record").value();
      std::ignore = File::open("gone");
    });
    node.join().value();
    node.write_file("config", "").value();
    node.cut_power();
    EXPECT_OK(node.read_file("wal"));
  });
  EXPECT_THAT(found.report, testing::AllOf(HasSubstr("a loses the making of wal"),
                                           HasSubstr("write \"record\" -> wal#1"),
                                           HasSubstr("fails: No such file")));
}

WEFT_PROPERTY(Disk, AFlipChangesOneStoredBitAndAStrayWriteHitsAnotherSector, (), .runs = 30) {
  const Blackout blackout({{"flipped", std::string(1000, '\0')}, {"hit", std::string(1024, '0')}},
                          [] {
                            this_node().inject(Fault::bit_flip);
                            read_file("flipped").value();
                            File file = open("hit");
                            this_node().inject(Fault::misdirected_write);
                            EXPECT_OK(file.write_at("1", 3));
                            file.sync().value();
                          });
  int bits = 0;
  for (const unsigned char byte : blackout["flipped"]) bits += std::popcount(byte);
  EXPECT_EQ(bits, 1);
  EXPECT_EQ(blackout["hit"].find('1'), 515U);
}

WEFT_PROPERTY(Disk, OperationsInFlightFinishInAnyOrder, (), .workers = 1, .runs = 100) {
  File file = open("f");
  TaskGroup group;
  for (const char* text : {"a", "b"}) group.spawn([&file, text] { file.append(text).value(); });
  group.join();
  expect_each_of({"ab", "ba"}, read_file("f").value());
}

}  // namespace
}  // namespace weft::props
