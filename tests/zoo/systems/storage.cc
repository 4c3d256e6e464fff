// Bugs in how a store writes its records, and recovers them.
#include <algorithm>

#include "weft/props/cluster.h"
#include "weft/tests/zoo/zoo.h"

namespace weft::zoo {
namespace {

constexpr std::size_t kRecords = 6;
constexpr std::size_t kSector = 512;
constexpr std::size_t kChecksumSize = 20;
constexpr const char* kNothingLost = "every acknowledged record is recovered";
constexpr const char* kRestarts = "recovery succeeds";

std::string checksum_of(std::string_view payload) {
  std::string digits = std::to_string(std::hash<std::string_view>()(payload));
  digits.resize(kChecksumSize, ' ');
  return digits;
}

std::string seal(const std::string& payload) { return checksum_of(payload) + payload; }

bool is_intact(std::string_view record) {
  return record.size() > kChecksumSize &&
         record.starts_with(checksum_of(record.substr(kChecksumSize)));
}

std::string make_record(std::size_t number, std::size_t size = kSector) {
  return seal(std::string(size - kChecksumSize, static_cast<char>('a' + number)));
}

std::size_t number_of(std::string_view record) { return record.back() - 'a'; }

std::string_view record_at(std::string_view file, std::size_t number, std::size_t size = kSector) {
  return file.substr(std::min(number * size, file.size()), size);
}

std::size_t count_intact(std::string_view file, std::size_t size = kSector) {
  std::size_t count = 0;
  while (is_intact(record_at(file, count, size))) ++count;
  return count;
}

bool is_blank(std::string_view bytes) {
  return bytes.find_first_not_of('\0') == std::string_view::npos;
}

// What the store's client knows, which no crash erases.
struct Client {
  void expect_recovered(std::size_t count) const { always(count >= acknowledged, kNothingLost); }

  std::size_t acknowledged = 0;
};

// A store recovers and then writes the remaining records. It returns false to be started again.
using Store = bool (*)(Version, Client&);

std::function<void(Version)> on_a_node(Store store,
                                       const std::map<std::string, std::string>& files = {}) {
  return [=](Version version) {
    Client client;
    Event finished;
    Cluster cluster;
    cluster.add({.name = "store", .files = files, .restarts_on_exit = true}, [&] {
      if (store(version, client)) finished.set();
    });
    finished.wait().value();
  };
}

// https://github.com/etcd-io/etcd/issues/6368
// Syncing a segment does not make its new name durable, and recovery ignores temporary files.
bool no_directory_sync(Version version, Client& client) {
  const auto segment_name = [](std::size_t number) { return std::to_string(number) + ".wal"; };
  std::size_t count = 0;
  while (is_intact(record_at(read_file(segment_name(count)).value_or(""), 1))) ++count;
  client.expect_recovered(count);

  for (; count < kRecords; ++count) {
    File segment = File::open("next.tmp", {.create = true, .truncate = true}).value();
    segment.append(std::string(kSector, 'H')).value();
    segment.sync().value();
    rename_file("next.tmp", segment_name(count)).value();
    if (version == Version::fixed) sync_directory(".").value();
    segment.append(make_record(count)).value();
    segment.sync().value();
    client.acknowledged = count + 1;
  }
  return true;
}

// https://github.com/etcd-io/etcd/issues/5230
// The log is preallocated, so a record that was half written is not short: part of it is zeros.
bool torn_tail(Version version, Client& client) {
  constexpr std::size_t kSize = 300;
  const std::string text = read_file("log").value();
  std::size_t count = count_intact(text, kSize);
  const std::string_view tail = record_at(text, count, kSize);
  const std::size_t in_first_sector = std::min(kSector - count * kSize % kSector, kSize);
  const bool is_torn = in_first_sector < kSize && (is_blank(tail.substr(0, in_first_sector)) ||
                                                   is_blank(tail.substr(in_first_sector)));
  always(is_blank(tail) || (version == Version::fixed && is_torn), kRestarts);
  client.expect_recovered(count);

  File log = File::open("log", {.write = true}).value();
  for (; count < kRecords; ++count) {
    log.write_at(make_record(count, kSize), count * kSize).value();
    log.sync_data().value();
    client.acknowledged = count + 1;
  }
  return true;
}

// https://github.com/etcd-io/etcd/issues/6378
// Recovery expects a crash to keep a prefix of the appends, and takes a hole for corruption.
bool appends_out_of_order(Version version, Client& client) {
  const std::string text = read_file("log").value();
  std::size_t count = count_intact(text);
  if (version == Version::buggy) always(!is_intact(record_at(text, count + 1)), kRestarts);
  client.expect_recovered(count);

  File log = File::open("log", {.write = true}).value();
  log.truncate(count * kSector).value();
  log.sync().value();
  while (count < kRecords) {
    log.append(make_record(count++)).value();
    log.append(make_record(count++)).value();
    log.sync().value();
    client.acknowledged = count;
  }
  return true;
}

// https://thebuild.com/blog/all-your-gucs-in-a-row-datasyncretry/
// A failed sync drops the dirty pages, so a second one succeeds with nothing to write. The cure is
// to stop, and to replay the log.
bool retried_sync(Version version, Client& client) {
  File log = File::open("log", {.write = true}).value();
  File table = File::open("table", {.write = true}).value();
  const auto checkpoint = [&](const std::string& record) {
    table.write_at(record, number_of(record) * kSector).value();
    while (!table.sync())
      if (version == Version::fixed) return false;
    return true;
  };

  const std::string logged = read_file("log").value();
  if (is_intact(logged) && !checkpoint(logged)) return false;
  std::size_t count = count_intact(read_file("table").value());
  client.expect_recovered(count);

  for (; count < kRecords; ++count) {
    const std::string record = make_record(count);
    log.write_at(record, 0).value();  // The last checkpoint has freed its space.
    if (!log.sync()) return false;
    client.acknowledged = count + 1;
    if (!checkpoint(record)) return false;
  }
  return true;
}

// https://github.com/tigerbeetle/tigerbeetle/pull/2681
// A block that passes its checksum is trusted, though the checksum leaves out the padding.
bool unchecked_padding(Version version, Client& /*client*/) {
  constexpr std::size_t kUsed = 480;
  const std::size_t covered = version == Version::fixed ? kSector : kUsed;
  File blocks = File::open("blocks", {.create = true}).value();
  for (std::size_t number = 0; number < kRecords; ++number) {
    std::string payload(kUsed - kChecksumSize, 'p');
    payload.resize(covered - kChecksumSize);
    std::string block = seal(payload);
    block.resize(kSector);

    std::string found(kSector, '\0');
    do {  // A damaged block is repaired from a good copy.
      blocks.write_at(block, number * kSector).value();
      blocks.read_at(found, number * kSector).value();
    } while (!is_intact(found.substr(0, covered)));
    always(is_blank(found.substr(kUsed)), "padding is zero");
  }
  return true;
}

std::string preallocated(std::size_t sectors) {
  std::string zeros(sectors * kSector, '\0');
  return zeros;
}

const Exhibit kStorage = {
    {"no_directory_sync", on_a_node(no_directory_sync), kNothingLost, Fault::power_loss},
    {"torn_tail", on_a_node(torn_tail, {{"log", preallocated(kRecords)}}), kRestarts,
     Fault::power_loss},
    {"appends_out_of_order", on_a_node(appends_out_of_order, {{"log", ""}}), kRestarts,
     Fault::power_loss},
    {"retried_sync",
     on_a_node(retried_sync, {{"log", preallocated(1)}, {"table", preallocated(kRecords)}}),
     kNothingLost, Fault::sync_failure | Fault::power_loss},
    {"unchecked_padding", on_a_node(unchecked_padding), "padding is zero", Fault::bit_flip},
};

}  // namespace
}  // namespace weft::zoo
