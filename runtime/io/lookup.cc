#include "weft/runtime/io/lookup.h"

#include "weft/runtime/io/perform.h"
#include "weft/runtime/platform/text.h"

namespace weft {

using namespace detail;

Command detail::lookup_of(std::string_view host, std::uint16_t port) {
  return {.kind = Command::Kind::look_up, .address = {.port = port}, .path = trim(host)};
}

Result<std::vector<Address>> look_up_host(std::string_view host, std::uint16_t port,
                                          Deadline deadline, Site site) {
  return perform(lookup_of(host, port), nullptr, deadline, site, &Request::addresses);
}

}  // namespace weft
