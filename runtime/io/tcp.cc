#include "weft/runtime/io/tcp.h"

namespace weft {

using namespace detail;

Result<TcpStream> TcpStream::connect(const Address& address, Deadline deadline, Site site) {
  return wrap<TcpStream>(detail::connect(Dial::to(address), deadline, site));
}

Result<> TcpStream::set_no_delay(bool is_on) { return set(SocketOption::no_delay, is_on ? 1 : 0); }

Result<> TcpStream::set_keep_alive(std::chrono::seconds interval) {
  constexpr std::chrono::seconds kLongest(32'767);
  if (interval.count() < 0 || interval > kLongest) return failure(from_errno(EINVAL));
  return set(SocketOption::keep_alive, interval.count());
}

void TcpStream::abort(Site site) {
  step(Action::close, descriptor_of(*this), site);
  if (set(SocketOption::reset_on_close, 1)) descriptor_of(*this)->close(Shut::reset);
}

Result<TcpListener> TcpListener::listen(const Address& address, const ListenOptions& options,
                                        Site site) {
  return wrap<TcpListener>(
      open_bound(Protocol::tcp, {.address = address, .options = options}, site));
}

Result<TcpStream> TcpListener::accept(Deadline deadline, Site site) {
  return wrap<TcpStream>(detail::accept(*this, deadline, site));
}

}  // namespace weft
