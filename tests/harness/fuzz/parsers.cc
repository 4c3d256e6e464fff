// For libFuzzer: whatever a parser accepts must come back the same from its own text.
#include <cstdlib>

#include <fmt/core.h>

#include "weft/props/saved_failure.h"
#include "weft/sim/random.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace weft::props;
  const std::string text(data, size);
  // With a checksum that fits, so that the fuzzer gets past it.
  const std::string sealed = fmt::format("{}.{:x}", text, weft::sim::hash_text(text) >> 40U);
  for (const std::string& each : {text, sealed}) {
    const auto token = Token::parse(each);
    if (token && Token::parse(token->to_string()).value().to_string() != token->to_string())
      std::abort();
  }
  const auto saved = SavedFailure::parse(text);
  if (saved && SavedFailure::parse(saved->to_string(text)).value().test != saved->test)
    std::abort();
  return 0;
}
