#pragma once

#include <string>

namespace weft::props::outside {

// The first frame of the user's own code, from the return address `caller` outwards, such as
// "load_settings() (settings.cc:12)". It runs a real program, but only once for each stack among
// all the children of a test.
std::string describe_call_site(const void* caller);

}  // namespace weft::props::outside
