#include "weft/props/outside/stand_in.h"

#include <dlfcn.h>

#include <string_view>

namespace weft::props::outside {

void* find_hidden_function(const char* symbol) {
  // Before glibc 2.36, dlsym() gives an obsolete version of these.
  if (std::string_view(symbol).starts_with("pthread_cond_")) {
    if (void* current = dlvsym(RTLD_NEXT, symbol, "GLIBC_2.3.2")) return current;
  }
  return dlsym(RTLD_NEXT, symbol);
}

}  // namespace weft::props::outside
