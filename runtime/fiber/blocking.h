#pragma once

#include <exception>
#include <functional>
#include <optional>

#include "weft/runtime/fiber/blocking_pool.h"

namespace weft {

// Calls `function` on a thread of the runtime's blocking pool while the fiber parks, and gives its
// result or rethrows. Jobs wait their turn in order. Until its turn comes, a job fails with
// Error::cancelled or Error::timed_out and is not called; from then on the fiber waits for it, so
// it may use the fiber's variables. It also fails if the system gives no thread at all.
template <std::invocable F, class T = std::remove_cvref_t<std::invoke_result_t<F>>>
[[nodiscard]] Result<T> blocking(F&& function, Deadline deadline = {},
                                 Site site = Site::current()) {
  std::optional<Result<T>> result;
  std::exception_ptr thrown;
  const auto job = [&] {
    try {
      if constexpr (std::is_void_v<T>) {
        std::invoke(std::forward<F>(function));
        result.emplace();
      } else {
        result.emplace(std::in_place, std::invoke(std::forward<F>(function)));
      }
    } catch (...) {
      thrown = std::current_exception();
    }
  };
  if (const Result<> ran = detail::run_blocking(std::ref(job), deadline, site); !ran) {
    return detail::failure(ran.error());
  }
  if (thrown) std::rethrow_exception(thrown);
  return std::move(*result);
}

}  // namespace weft
