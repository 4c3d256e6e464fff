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
