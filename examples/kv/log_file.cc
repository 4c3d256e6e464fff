#include "weft/examples/kv/log_file.h"

#include <zlib.h>

#include <fmt/core.h>

#include "weft/examples/kv/require.h"
#include "weft/runtime/fiber.h"

namespace kv {
namespace {

constexpr std::string_view kName = "weft-kv log ";
constexpr std::string_view kVersion = "1\n";
constexpr std::size_t kWord = sizeof(std::uint64_t);
// Then come the member's id, the number of members, and random bits.
constexpr std::size_t kPrologueSize = kName.size() + kVersion.size() + 3 * kWord;
constexpr std::size_t kHeaderSize = 4 * kWord;
constexpr std::size_t kSectorSize = 512;
constexpr std::size_t kBlockSize = weft::Buffer::kAlignment;
constexpr std::size_t kMostPadding = std::size_t{1024} * 1024;

std::uint64_t in_whole_blocks(std::uint64_t size) {
  return (size + kBlockSize - 1) / kBlockSize * kBlockSize;
}

// A write that need not grow the file syncs twice as fast, so zeros go ahead of the frames.
std::uint64_t with_padding(std::uint64_t size) {
  return in_whole_blocks(size + kHeaderSize + std::min(size / 4, kMostPadding));
}

std::uint64_t checksum(std::string_view bytes, std::uint64_t salt = 0) {
  return crc32_z(salt, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// How many of the sectors that `bytes` lie in, from `offset` in the file, hold only zeros of
// theirs.
std::uint64_t count_blanks(std::string_view bytes, std::uint64_t offset) {
  std::uint64_t blanks = 0;
  for (std::size_t size = kSectorSize - offset % kSectorSize; !bytes.empty(); size = kSectorSize) {
    blanks += bytes.substr(0, size).find_first_not_of('\0') == std::string_view::npos ? 1 : 0;
    bytes.remove_prefix(std::min(size, bytes.size()));
  }
  return blanks;
}

struct Header {
  static auto fields(auto& self) { return std::tie(self.size, self.sum, self.blanks, self.seal); }

  // With the place and the salt in it, no client's value can pass for a header. It is repeated, so
  // that the header does not end in zeros.
  std::uint64_t seal_at(std::uint64_t offset, std::uint64_t salt) const {
    return checksum(encode(size, sum, blanks, offset), salt) * 0x1'0000'0001U;
  }

  // Of the body.
  std::uint64_t size = 0;
  std::uint64_t sum = 0;
  std::uint64_t blanks = 0;
  std::uint64_t seal = 0;
};

// `bytes` are to lie at `start` in the file.
void add_frame(std::string& bytes, const Changes& changes, std::uint64_t start,
               std::uint64_t salt) {
  const std::size_t place = bytes.size();
  bytes.resize(place + kHeaderSize);
  Encoder(bytes).put(changes);
  const std::string_view body = std::string_view(bytes).substr(place + kHeaderSize);
  Header header{body.size(), checksum(body), count_blanks(body, start + place + kHeaderSize)};
  header.seal = header.seal_at(start + place, salt);
  bytes.replace(place, kHeaderSize, encode(header));
}

class Frames {
 public:
  explicit Frames(std::string_view file)
      : file_(file), salt_(checksum(file.substr(0, kPrologueSize))) {}

  // Its body, if it is sound.
  std::optional<std::string_view> at(std::size_t offset) const {
    const std::optional<Header> header = header_at(offset);
    if (!header) return std::nullopt;
    const std::string_view body = file_.substr(offset + kHeaderSize, header->size);
    return body.size() == header->size && checksum(body) == header->sum ? std::optional(body)
                                                                        : std::nullopt;
  }

  // Only the last write can have been unsynced, and it can only be short or lack whole sectors.
  bool is_torn_at(std::size_t offset) const {
    for (std::size_t later = offset + 1; later < file_.size(); ++later) {
      if (header_at(later)) return false;
    }
    if (offset + kHeaderSize > file_.size()) return true;
    const std::optional<Header> header = header_at(offset);
    if (!header) return count_blanks(file_.substr(offset, kHeaderSize), offset) != 0;
    const std::string_view body = file_.substr(offset + kHeaderSize, header->size);
    return body.size() < header->size || count_blanks(body, offset + kHeaderSize) > header->blanks;
  }

 private:
  // If it is sound.
  std::optional<Header> header_at(std::size_t offset) const {
    if (offset + kHeaderSize > file_.size()) return std::nullopt;
    const auto header = Decoder(file_.substr(offset)).take<Header>();
    const bool is_sound = header.size != 0 && header.sum <= UINT32_MAX &&
                          header.seal == header.seal_at(offset, salt_);
    return is_sound ? std::optional(header) : std::nullopt;
  }

  std::string_view file_;
  std::uint64_t salt_;
};

void absorb(Changes& state, Changes later) {
  state.term = later.term;
  state.vote = later.vote;
  state.entries.resize(later.first - state.first);
  std::ranges::move(later.entries, std::back_inserter(state.entries));
}

}  // namespace

LogFile::LogFile(const Settings& settings)
    : settings_(settings), path_(settings.directory + "/log") {}

LogFile::Recovered LogFile::recover() {
  require(weft::make_directories(settings_.directory), "make the directory", settings_.directory);
  lock_ = require(weft::File::open(settings_.directory + "/lock", {.create = true}), "write in",
                  settings_.directory);
  require(when_free([this] { return lock_.try_lock(); }), "share with another server the directory",
          settings_.directory);
  weft::Result<std::string> read = weft::read_file(path_);
  if (!read && read.error() == std::errc::no_such_file_or_directory)
    return {{.snapshot = Snapshot()}};
  const std::string file = require(std::move(read), "read", path_);
  if (!file.starts_with(kName)) throw Malformed(path_ + " is damaged at byte 0, or is not a log");
  if (!file.substr(kName.size(), kVersion.size()).starts_with(kVersion)) {
    throw Malformed(
        fmt::format("{} is damaged at byte {}, or is of a later version", path_, kName.size()));
  }

  const Frames frames(file);
  Changes state;
  std::size_t offset = kPrologueSize;
  for (std::optional<std::string_view> body; (body = frames.at(offset));
       offset += kHeaderSize + body->size()) {
    auto changes = Decoder(*body).take<Changes>();
    offset == kPrologueSize ? void(state = std::move(changes)) : absorb(state, std::move(changes));
  }
  // The first frame was synced before the file had its name.
  if (offset == kPrologueSize || !frames.is_torn_at(offset)) {
    throw Malformed(
        fmt::format("{} is damaged: the record at byte {} fails its checksum", path_, offset));
  }
  check_prologue(file);
  const std::size_t torn = std::max(file.find_last_not_of('\0') + 1, offset) - offset;
  if (torn != 0)
    weft::log(weft::LogLevel::warning, path_, " has a torn tail from byte ", offset,
              ", which is dropped");
  return {std::move(state), torn};
}

void LogFile::check_prologue(std::string_view bytes) const {
  Decoder decoder(bytes.substr(kName.size() + kVersion.size()));
  const auto id = decoder.take<MemberId>();
  const auto members = decoder.take<std::uint64_t>();
  if (id == settings_.id && members == settings_.members()) return;
  throw Malformed(fmt::format("{} belongs to member {} of {}, and not to member {} of {}", path_,
                              id, members, settings_.id, settings_.members()));
}

void LogFile::save(const Changes& changes) {
  if (changes.snapshot) return start_afresh(changes);
  // Whole blocks are written, so the last is written again. A sector is kept whole or not at all,
  // so that cannot harm what it held.
  const std::uint64_t start = size_ - tail_.size();
  add_frame(tail_, changes, start, salt_);
  size_ = start + tail_.size();
  const bool grows = size_ + kHeaderSize > padded_size_;
  if (grows) padded_size_ = with_padding(size_);
  weft::Buffer blocks =
      weft::Buffer::aligned((grows ? padded_size_ : in_whole_blocks(size_)) - start);
  std::ranges::fill(std::ranges::copy(weft::Bytes(tail_), blocks.bytes().begin()).out,
                    blocks.bytes().end(), std::byte());
  require(file_.write_at(blocks, start), "write and sync", path_);
  tail_ = tail_.substr(tail_.size() - size_ % kBlockSize);
}

void LogFile::start_afresh(const Changes& changes) {
  std::string bytes = fmt::format("{}{}{}", kName, kVersion,
                                  encode(settings_.id, settings_.members(), weft::random_bits()));
  salt_ = checksum(bytes);
  add_frame(bytes, changes, 0, salt_);
  size_ = bytes.size();
  most_size_ = size_ + std::max(size_, settings_.least_log_growth);
  tail_ = bytes.substr(size_ - size_ % kBlockSize);
  bytes.resize(padded_size_ = with_padding(size_));
  replace_durably(path_, bytes);
  // Direct writes need no helper thread, but not every file system has them.
  weft::Result<weft::File> file = open_for_durable_writes(path_, true);
  if (!file && file.error() == std::errc::invalid_argument)
    file = open_for_durable_writes(path_, false);
  file_ = require(std::move(file), "open", path_);
}

void LogFile::replace_durably(const std::string& path, weft::Bytes contents) {
  require(weft::replace_file(path, contents), "write and sync", path);
}

weft::Result<weft::File> LogFile::open_for_durable_writes(const std::string& path, bool is_direct) {
  return weft::File::open(path, {.write = true, .direct = is_direct, .sync_writes = true});
}

}  // namespace kv
