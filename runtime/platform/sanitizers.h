// Which sanitizer this file is compiled under.
#pragma once

#include <cstddef>

#ifdef __SANITIZE_ADDRESS__
#define WEFT_ASAN 1
#elifdef __SANITIZE_THREAD__
#define WEFT_TSAN 1
#elifdef __has_feature
#if __has_feature(address_sanitizer)
#define WEFT_ASAN 1
#elif __has_feature(thread_sanitizer)
#define WEFT_TSAN 1
#endif
#endif

#ifdef WEFT_ASAN
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#elifdef WEFT_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace weft::detail {

#ifdef WEFT_TSAN
inline constexpr bool kHasTsan = true;
#else
inline constexpr bool kHasTsan = false;
#endif

// Under ASan, touching poisoned memory is reported.
inline void poison([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t size) {
#ifdef WEFT_ASAN
  __asan_poison_memory_region(start, size);
#endif
}

// Under ASan, what mapped memory points to is then no leak.
inline void scan_for_leaks([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t size) {
#ifdef WEFT_ASAN
  __lsan_register_root_region(start, size);
#endif
}

inline void unpoison([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t size) {
#ifdef WEFT_ASAN
  __asan_unpoison_memory_region(start, size);
#endif
}

}  // namespace weft::detail
