// Refuses a compiler that Weft is not built and tested with, before its own errors confuse.
#pragma once

#if defined(__clang__) ? __clang_major__ < 22 : __GNUC__ < 16
#error "Weft needs GCC 16 or Clang 22, or a later one"
#elif __cplusplus < 202302L
#error "Weft needs -std=c++23"
#endif
