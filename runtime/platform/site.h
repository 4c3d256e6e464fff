// Places in the user's source, and names of types, for reports.
#pragma once

#include <source_location>
#include <string>
#include <typeinfo>

#include "weft/runtime/platform/toolchain.h"

namespace weft {

// Weft's calls take one as their last, defaulted argument. A wrapper that passes its own caller's
// on makes reports point there.
using Site = std::source_location;

namespace detail {

// "bank.cc:31", or nothing for an empty site.
std::string describe(Site site);

// The name without its namespaces.
std::string describe(const std::type_info& type);

// Describes the exceptions of a library that are no std::exception, or returns nothing.
inline std::string (*describe_foreign_exception)() = nullptr;

// What the exception being handled says. Call it only inside a catch block.
std::string describe_current_exception();

}  // namespace detail
}  // namespace weft
