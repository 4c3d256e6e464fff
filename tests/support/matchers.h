#pragma once

#include <system_error>

#include <gmock/gmock.h>

#include "weft/runtime/fiber.h"

namespace weft {

// The error of a result, or none, for EXPECT_EQ.
template <class T>
std::error_code error_of(const Result<T>& result) {
  return result ? std::error_code() : result.error();
}

inline std::error_code error_of(const std::expected<void, PartialSend>& sent) {
  return sent ? std::error_code() : sent.error().code;
}

inline std::string problem_of(const RunResult& result) {
  return result ? "" : result.error().message;
}

}  // namespace weft

#define EXPECT_OK(result) EXPECT_EQ(::weft::error_of(result), std::error_code())
#define EXPECT_ERROR(result, code) EXPECT_EQ(::weft::error_of(result), code)

#define SKIP_WITHOUT_IO_URING()                                         \
  if (const ::weft::Result<> possible = ::weft::preflight(); !possible) \
  GTEST_SKIP() << possible.error().message()
