// A function that the test binary defines hides the C library's, from shared libraries too.
#pragma once

#include <atomic>

namespace weft::props::outside {

void* find_hidden_function(const char* symbol);

// What a call would have reached without the stand-in: a sanitizer's interceptor, or the library.
template <class Function>
class Original {
 public:
  constexpr Original(const char* symbol, Function* interceptor)
      : symbol_(symbol), function_(interceptor) {}

  Function* find() {
    // Relaxed: every thread finds the same, and nothing else is published.
    Function* function = function_.load(std::memory_order_relaxed);
    if (function == nullptr) [[unlikely]] {
      function = reinterpret_cast<Function*>(find_hidden_function(symbol_));
      function_.store(function, std::memory_order_relaxed);
    }
    return function;
  }

  template <class... Arguments>
  auto operator()(Arguments... arguments) {
    return find()(arguments...);
  }

 private:
  const char* symbol_;
  std::atomic<Function*> function_;
};

}  // namespace weft::props::outside

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists of parameters.
// NOLINTBEGIN(misc-use-internal-linkage): other files know the functions by their labels.

// The original is found before main, since a signal handler could not do it. The label keeps the
// definition apart from what the headers declare, which varies with _FORTIFY_SOURCE.
#define WEFT_DEFINE_SYMBOL(binding, symbol, Result, name, parameters)                   \
  [[gnu::weak]] Result intercepted_##name parameters asm("__interceptor_" symbol);      \
  static constinit Original<Result parameters> real_##name(symbol, intercepted_##name); \
  [[gnu::constructor]] static void find_real_##name() { real_##name.find(); }           \
  [[gnu::used, gnu::noinline, gnu::visibility("default"),                               \
    binding]] Result own_##name parameters asm(symbol);                                 \
  Result own_##name parameters

// Starts the definition of a C function, in which real_<name> is the original.
#define WEFT_STAND_IN(Result, name, parameters) \
  WEFT_DEFINE_SYMBOL(, #name, Result, name, parameters)

// The same for libstdc++. It gives way to a definition that is linked statically.
#define WEFT_CXX_STAND_IN(symbol, Result, name, parameters) \
  WEFT_DEFINE_SYMBOL(gnu::weak, symbol, Result, name, parameters)

// A stand-in that only makes a check first.
#define WEFT_CHECKED(Result, name, parameters, arguments, check) \
  WEFT_STAND_IN(Result, name, parameters) {                      \
    check;                                                       \
    return real_##name arguments;                                \
  }

// For a function that has a twin for 64-bit offsets.
#define WEFT_CHECKED_TWINS(Result, name, ...) \
  WEFT_CHECKED(Result, name, __VA_ARGS__)     \
  WEFT_CHECKED(Result, name##64, __VA_ARGS__)

// NOLINTEND(misc-use-internal-linkage)
// NOLINTEND(bugprone-macro-parentheses)
