#include "weft/runtime/io/directory.h"

#include "weft/runtime/io/perform.h"

namespace weft {

using namespace detail;
using Kind = Command::Kind;

Result<> rename_file(std::string_view from, std::string_view to, Deadline deadline, Site site) {
  return perform({.kind = Kind::rename, .path = from, .new_path = to}, nullptr, deadline, site);
}

Result<> rename_file_if_free(std::string_view from, std::string_view to, Deadline deadline,
                             Site site) {
  return perform({.kind = Kind::rename_new, .path = from, .new_path = to}, nullptr, deadline, site);
}

Result<> remove_file(std::string_view path, Deadline deadline, Site site) {
  return perform({.kind = Kind::remove_file, .path = path}, nullptr, deadline, site);
}

Result<> make_directory(std::string_view path, Deadline deadline, Site site) {
  return perform({.kind = Kind::make_directory, .path = path}, nullptr, deadline, site);
}

Result<> make_directories(std::string_view path, Deadline deadline, Site site) {
  const std::string_view parent = directory_of(path);
  Result<> made = make_directory(path, deadline, site);
  if (!made && made.error() == std::errc::no_such_file_or_directory &&
      parent.size() < path.size()) {
    made = make_directories(parent, deadline, site);
    if (made) made = make_directory(path, deadline, site);
  }
  // Whoever made it may not have lived to sync it. This also tells a directory from a file.
  if (!made && made.error() == std::errc::file_exists) made = sync_directory(path, deadline, site);
  return made ? sync_directory(parent, deadline, site) : made;
}

std::string_view detail::directory_of(std::string_view path) {
  const std::size_t slash = path.rfind('/', path.find_last_not_of('/'));
  return slash == std::string_view::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

Result<> remove_directory(std::string_view path, Deadline deadline, Site site) {
  return perform({.kind = Kind::remove_directory, .path = path}, nullptr, deadline, site);
}

Result<std::vector<std::string>> list_directory(std::string_view path, Deadline deadline,
                                                Site site) {
  return perform({.kind = Kind::list_directory, .path = path}, nullptr, deadline, site,
                 &Request::names);
}

Result<> sync_directory(std::string_view path, Deadline deadline, Site site) {
  return perform({.kind = Kind::sync_directory, .path = path}, nullptr, deadline, site);
}

}  // namespace weft
