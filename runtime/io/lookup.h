#pragma once

#include <string_view>
#include <vector>

#include "weft/runtime/platform/clock.h"
#include "weft/runtime/platform/operation.h"
#include "weft/runtime/platform/site.h"

namespace weft {

// The addresses of a name or a numeric host, the best first, each with `port`. Letter case and
// spaces around the name do not matter. The fiber waits. Fails with Error::unknown_host, with
// Error::lookup_failed if the resolver could not tell, or with Error::cancelled or
// Error::timed_out.
[[nodiscard]] Result<std::vector<Address>> look_up_host(std::string_view host, std::uint16_t port,
                                                        Deadline deadline = {},
                                                        Site site = Site::current());

// The same for "HOST:PORT", as people write it: "db:6379", "10.0.0.7:80" or "[::1]:80". It also
// fails with EINVAL, if that is not the text's form.
[[nodiscard]] Result<std::vector<Address>> look_up_address(std::string_view host_and_port,
                                                           Deadline deadline = {},
                                                           Site site = Site::current());

namespace detail {
Command lookup_of(std::string_view host, std::uint16_t port);
}

}  // namespace weft
