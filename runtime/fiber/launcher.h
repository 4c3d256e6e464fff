// The shape that every way of starting a fiber shares:
//
//   start(function, arguments...)
//   start({.name = "reader"}, function, arguments...)
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "weft/runtime/fiber/lifecycle.h"

namespace weft::detail {

// A defaulted Site cannot follow a parameter pack, so the usual counts of arguments are spelt out.
// With more than these, reports lack the line of the call.
struct NoArgument {};

template <class F>
concept NotOptions = !std::is_same_v<std::remove_cvref_t<F>, FiberOptions>;

// `Start` has start(options, site, build), where build() makes the fiber's closure.
template <class Start>
class Launcher : Start {
  using None = NoArgument;

 public:
  using Start::Start;
  constexpr Launcher() = default;
  constexpr explicit Launcher(Start how) : Start(std::move(how)) {}

  friend const Start& start_of(const Launcher& launcher) { return launcher; }

  template <NotOptions F, class A = None, class B = None, class C = None, class D = None>
  [[nodiscard, gnu::always_inline]] auto operator()(F&& f, A&& a = {}, B&& b = {}, C&& c = {},
                                                    D&& d = {}, Site site = Site::current()) const {
    return launch(nullptr, site, std::forward<F>(f), std::forward<A>(a), std::forward<B>(b),
                  std::forward<C>(c), std::forward<D>(d));
  }

  template <class F, class A = None, class B = None, class C = None, class D = None>
  [[nodiscard, gnu::always_inline]] auto operator()(const FiberOptions& options, F&& f, A&& a = {},
                                                    B&& b = {}, C&& c = {}, D&& d = {},
                                                    Site site = Site::current()) const {
    return launch(&options, site, std::forward<F>(f), std::forward<A>(a), std::forward<B>(b),
                  std::forward<C>(c), std::forward<D>(d));
  }

  template <NotOptions F, class... Args>
    requires(sizeof...(Args) > 4)
  [[nodiscard]] auto operator()(F&& f, Args&&... args) const {
    return launch(nullptr, {}, std::forward<F>(f), std::forward<Args>(args)...);
  }

  template <class F, class... Args>
    requires(sizeof...(Args) > 4)
  [[nodiscard]] auto operator()(const FiberOptions& options, F&& f, Args&&... args) const {
    return launch(&options, {}, std::forward<F>(f), std::forward<Args>(args)...);
  }

 private:
  template <class F, class... Args>
  [[gnu::always_inline]] auto launch(const FiberOptions* options, Site site, F&& f,
                                     Args&&... args) const {
    constexpr std::size_t kGiven = (0 + ... + !std::is_same_v<Args, None>);
    auto all = std::forward_as_tuple(std::forward<Args>(args)...);
    return Start::start(options, site, [&] {
      return bind(std::forward<F>(f), std::move(all), std::make_index_sequence<kGiven>());
    });
  }

  template <class F, class All, std::size_t... kIndex>
  static auto bind(F&& f, [[maybe_unused]] All all, std::index_sequence<kIndex...> /*indexes*/) {
    static_assert(
        std::is_invocable_v<std::decay_t<F>, std::decay_t<std::tuple_element_t<kIndex, All>>...>,
        "a fiber gets its own copies of its arguments, as rvalues: use std::ref for a reference");
    return Closure<std::decay_t<F>, std::decay_t<std::tuple_element_t<kIndex, All>>...>{
        std::forward<F>(f),
        std::tuple<std::decay_t<std::tuple_element_t<kIndex, All>>...>(
            std::forward<std::tuple_element_t<kIndex, All>>(std::get<kIndex>(all))...)};
  }
};

}  // namespace weft::detail
