#include "weft/runtime/io/unix.h"

namespace weft {

using namespace detail;

Result<UnixStream> UnixStream::connect(std::string_view path, Deadline deadline, Site site) {
  return wrap<UnixStream>(detail::connect(Dial::to(path), deadline, site));
}

Result<UnixListener> UnixListener::listen(std::string_view path, int backlog, Site site) {
  if (const std::error_code error = check_socket_path(path)) return failure(error);
  return wrap<UnixListener>(
      open_bound(Protocol::unix_stream, {.path = path, .options = {.backlog = backlog}}, site));
}

Result<UnixStream> UnixListener::accept(Deadline deadline, Site site) {
  return wrap<UnixStream>(detail::accept(*this, deadline, site));
}

}  // namespace weft
