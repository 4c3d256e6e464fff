// How a stand-in fails the run.
#pragma once

#include <string_view>

#include "weft/props/outside/caller.h"

namespace weft::props::outside {

struct Offence {
  std::string_view deed;
  std::string_view remedy;
};

// `caller` is the stand-in's return address.
[[noreturn, gnu::cold]] void refuse(const Offence& offence, const void* caller);

// The same, for what a RealWorld would have allowed. `object` is a path or a name, or null.
[[noreturn, gnu::cold]] void refuse_unexempted(const Offence& offence, const char* object,
                                               const void* caller);

inline void forbid(const Offence& offence, const char* object = nullptr,
                   const void* caller = __builtin_return_address(0)) {
  if (is_confined()) refuse_unexempted(offence, object, caller);
}

}  // namespace weft::props::outside
