#pragma once

#include <system_error>

namespace weft::uring {

// An errno from setting up a ring. It equals that std::errc, and its message gives the likely
// cause and the cure.
std::error_code refusal(int number);

}  // namespace weft::uring
