#include "weft/runtime/io/file.h"

#include "weft/runtime/io/directory.h"
#include "weft/runtime/io/perform.h"

namespace weft {

using namespace detail;
using Kind = Command::Kind;

Result<File> File::open(std::string_view path, const FileOptions& options, Deadline deadline,
                        Site site) {
  return perform({.kind = Kind::open, .options = options, .path = path}, nullptr, deadline, site,
                 [](const Request& done) { return File(done.adopt_result()); });
}

Result<std::size_t> File::read_at(WritableBytes into, std::uint64_t offset, Deadline deadline,
                                  Site site) {
  return perform({.kind = Kind::read, .destination = into, .offset = offset}, descriptor_of(*this),
                 deadline, site, kCount);
}

Result<> File::write_at(Bytes bytes, std::uint64_t offset, Deadline deadline, Site site) {
  return perform({.kind = Kind::write, .transfers_all = true, .source = bytes, .offset = offset},
                 descriptor_of(*this), deadline, site);
}

Result<> File::append(Bytes bytes, Deadline deadline, Site site) {
  return perform({.kind = Kind::append, .transfers_all = true, .source = bytes},
                 descriptor_of(*this), deadline, site);
}

Result<> File::sync(Deadline deadline, Site site) {
  return perform({.kind = Kind::sync}, descriptor_of(*this), deadline, site);
}

Result<> File::sync_data(Deadline deadline, Site site) {
  return perform({.kind = Kind::sync_data}, descriptor_of(*this), deadline, site);
}

Result<> File::truncate(std::uint64_t size, Deadline deadline, Site site) {
  return perform({.kind = Kind::truncate, .length = size}, descriptor_of(*this), deadline, site);
}

Result<> File::allocate(std::uint64_t offset, std::uint64_t length, Deadline deadline, Site site) {
  return perform({.kind = Kind::allocate, .offset = offset, .length = length}, descriptor_of(*this),
                 deadline, site);
}

Result<std::uint64_t> File::size(Deadline deadline, Site site) {
  return perform({.kind = Kind::size}, descriptor_of(*this), deadline, site, &Request::length);
}

Result<> File::try_lock(Site site) {
  step(Action::try_lock, descriptor_of(*this), site);
  return with_number([](int number) { return backend().try_lock_file(number); });
}

// It does not ask for the size, which is 0 for files such as those in /proc.
Result<std::string> read_file(std::string_view path, Deadline deadline, Site site) {
  constexpr std::size_t kFirstRead = 4096;
  Result<File> file = File::open(path, {}, deadline, site);
  if (!file) return failure(file.error());
  std::string text;
  for (std::size_t size = 0;;) {
    if (size == text.size()) text.resize(std::max(2 * size, kFirstRead));
    const Result<std::size_t> count =
        file->read_at(std::span(text).subspan(size), size, deadline, site);
    if (!count) return failure(count.error());
    if (*count == 0) return text.resize(size), text;
    size += *count;
  }
}

Result<> replace_file(std::string_view path, Bytes contents, Deadline deadline, Site site) {
  if (path.empty()) return failure(from_errno(ENOENT));
  const std::string draft = std::string(path) + ".new";
  Result<File> file = File::open(draft, {.create = true, .truncate = true}, deadline, site);
  if (!file) return failure(file.error());
  Result<> done = file->write_at(contents, 0, deadline, site);
  if (done) done = file->sync(deadline, site);
  if (done) done = rename_file(draft, path, deadline, site);
  return done ? sync_directory(directory_of(path), deadline, site) : done;
}

}  // namespace weft
