// rapidcheck, without the warnings that Clang gives for its use of std::aligned_storage.
#pragma once

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <rapidcheck.h>  // IWYU pragma: export
#pragma GCC diagnostic pop
