#include "weft/runtime/io/lookup.h"

#include <charconv>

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

Result<std::vector<Address>> look_up_address(std::string_view host_and_port, Deadline deadline,
                                             Site site) {
  using detail::trim;
  const auto malformed = detail::failure(detail::from_errno(EINVAL));
  const std::size_t colon = host_and_port.rfind(':');
  if (colon == std::string_view::npos) return malformed;
  std::string_view host = trim(host_and_port.substr(0, colon));
  const std::string_view digits = trim(host_and_port.substr(colon + 1));
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  if (has_brackets) host = host.substr(1, host.size() - 2);
  if (error != std::errc() || end != digits.end() || host.empty() ||
      host.contains(':') != has_brackets)
    return malformed;
  return look_up_host(host, port, deadline, site);
}

}  // namespace weft
