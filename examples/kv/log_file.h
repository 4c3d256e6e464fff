// The write-ahead log: one file, which starts with a snapshot. docs/kv.md gives its format.
//
// Every call throws std::system_error if the disk fails. The member must then stop, since what a
// failed sync has dropped cannot be told from what it has kept.
#pragma once

#include "weft/examples/kv/settings.h"

namespace kv {

// The virtual functions are where tests watch it, and plant bugs.
class LogFile {
 public:
  explicit LogFile(const Settings& settings);
  virtual ~LogFile() = default;

  struct Recovered {
    Changes state;  // With a snapshot.
    std::size_t torn_bytes = 0;
  };
  // Throws Malformed, naming the place, for any damage but a torn tail. The first save() after it
  // must have a snapshot: what was read may be only in the page cache.
  virtual Recovered recover();

  // Returns when they are durable.
  void save(const Changes& changes);
  bool wants_snapshot() const { return size_ >= most_size_; }

 protected:
  virtual void replace_durably(const std::string& path, weft::Bytes contents);
  virtual weft::Result<weft::File> open_for_durable_writes(const std::string& path, bool is_direct);

 private:
  void check_prologue(std::string_view bytes) const;
  void start_afresh(const Changes& changes);

  const Settings& settings_;
  std::string path_;
  weft::File lock_;
  weft::File file_;
  std::uint64_t salt_ = 0;
  std::string tail_;  // The last block, as far as it is filled.
  std::uint64_t size_ = 0;
  std::uint64_t padded_size_ = 0;
  std::uint64_t most_size_ = 0;
};

}  // namespace kv
