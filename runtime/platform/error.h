// What can happen to a correct program. Misuse is not an error: it traps (trap.h).
#pragma once

#include <cerrno>
#include <cstdint>
#include <expected>
#include <string>
#include <system_error>

#include "weft/runtime/platform/toolchain.h"

namespace weft {

// Compares with any std::error_code. The first three are Linux's errno values, so they also
// equal their std::errc.
enum class Error : std::uint16_t {  // NOLINT(readability-enum-initial-value)
  cancelled = ECANCELED,
  timed_out = ETIMEDOUT,
  no_memory = ENOMEM,

  closed = 1000,
  full,
  empty,
  too_many_mappings,
  deadlock,
  bad_setting,

  arena_full,
  type_not_registered,
  init_failed,
  no_such_shard,
  mailbox_full,
  pool_exhausted,
  stale_handle,
  too_many_operations,

  shut_down,
  size_limit,
  bad_state,
  not_exportable,

  no_reply,
  name_taken,
  escalated,

  unknown_host,
  lookup_failed,
};

std::error_code make_error_code(Error error) noexcept;

template <class T = void>
using Result = std::expected<T, std::error_code>;

namespace detail {

inline std::unexpected<std::error_code> failure(std::error_code code) noexcept {
  return std::unexpected(code);
}

inline std::error_code from_errno(int number) noexcept { return {number, std::system_category()}; }

}  // namespace detail

// Why a stream's send_all() stopped, and how many bytes had gone by then.
struct PartialSend {
  std::error_code code;
  std::size_t sent;
};

// For failures whose cause takes more words than a code has.
struct Problem {
  std::error_code code;
  std::string message;
};

}  // namespace weft

template <>
struct std::is_error_code_enum<weft::Error> : std::true_type {};
