// Files. No call blocks a worker: a fiber waits, and an isolate stages (isolate/stage.h).
//
// Each fails with Linux's errno, Error::closed, Error::cancelled or Error::timed_out. A call that
// the disk has begun cannot be interrupted, and gives its result even after the deadline. Any
// number may be in flight, and they finish in any order.
#pragma once

#include <string>
#include <string_view>

#include "weft/runtime/io/descriptor.h"
#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/operation.h"

namespace weft {

class File : public detail::Closable {
 public:
  using Closable::Closable;

  [[nodiscard]] static Result<File> open(std::string_view path, const FileOptions& options = {},
                                         Deadline deadline = {}, Site site = Site::current());

  // Returns how many bytes it read. That is fewer than asked only at the file's end, or above 1
  // GiB.
  [[nodiscard]] Result<std::size_t> read_at(WritableBytes into, std::uint64_t offset,
                                            Deadline deadline = {}, Site site = Site::current());

  // These write all. If they fail, any first part may have been written.
  [[nodiscard]] Result<> write_at(Bytes bytes, std::uint64_t offset, Deadline deadline = {},
                                  Site site = Site::current());
  [[nodiscard]] Result<> append(Bytes bytes, Deadline deadline = {}, Site site = Site::current());

  // Makes durable the writes that have finished, but not the file's name (sync_directory() does).
  // After a failure those writes may be lost, even if a second call succeeds.
  [[nodiscard]] Result<> sync(Deadline deadline = {}, Site site = Site::current());
  // The same, without the file's times.
  [[nodiscard]] Result<> sync_data(Deadline deadline = {}, Site site = Site::current());

  // Cuts the file, or extends it with zeros.
  [[nodiscard]] Result<> truncate(std::uint64_t size, Deadline deadline = {},
                                  Site site = Site::current());
  // Takes disk space for a range, and extends the file to hold it.
  [[nodiscard]] Result<> allocate(std::uint64_t offset, std::uint64_t length,
                                  Deadline deadline = {}, Site site = Site::current());

  [[nodiscard]] Result<std::uint64_t> size(Deadline deadline = {}, Site site = Site::current());

  // Takes an advisory lock (flock) that lasts until this is closed or the process dies. It never
  // waits: while another File has the lock, in any process, it fails with EBUSY.
  [[nodiscard]] Result<> try_lock(Site site = Site::current());
};

// The whole of a file.
[[nodiscard]] Result<std::string> read_file(std::string_view path, Deadline deadline = {},
                                            Site site = Site::current());

// Gives a file new contents, atomically and durably: after a power loss it has either those or what
// it had. It writes them to `path` + ".new" first, so one path takes one call at a time.
[[nodiscard]] Result<> replace_file(std::string_view path, Bytes contents, Deadline deadline = {},
                                    Site site = Site::current());

}  // namespace weft
