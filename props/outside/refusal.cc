#include "weft/props/outside/refusal.h"

#include <cstdio>

#include <fmt/core.h>

#include "weft/props/outside/call_site.h"
#include "weft/props/real_world.h"
#include "weft/runtime/platform/trap.h"

namespace weft::props::outside {

void refuse(const Offence& offence, const void* caller) {
  const RealWorld for_the_symboliser;
  detail::trap(
      fmt::format("{}, in {}: {}", offence.deed, describe_call_site(caller), offence.remedy));
}

void refuse_unexempted(const Offence& offence, const char* object, const void* caller) {
  // Not in the message, which has to stay the same while the arguments shrink.
  if (object != nullptr) std::fprintf(stderr, "weft: the run asked for the real \"%s\"\n", object);
  refuse({offence.deed, fmt::format("{}, or allow it with a weft::RealWorld", offence.remedy)},
         caller);
}

}  // namespace weft::props::outside
