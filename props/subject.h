// A property with its types erased: all that the harness knows of it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "weft/props/options.h"
#include "weft/props/rapidcheck.h"

namespace weft::props {

// The body, bound to one set of arguments.
struct Case {
  std::function<void()> run;
  std::function<std::vector<std::string>()> show_arguments;
};

struct Subject {
  PropertyOptions options;
  std::string parameters;  // As declared, such as "(int count)".
  std::optional<rc::Gen<Case>> cases;
  Case only_case;  // If it has no parameters.
};

template <class Body, class Return, class... Parameters>
Subject make_subject(const Body& body, const std::function<Return(Parameters...)>* /*signature*/,
                     const PropertyOptions& options, const char* parameters) {
  static_assert(std::is_void_v<Return>,
                "a property returns nothing: it checks with EXPECT_ and ASSERT_");
  Subject subject{.options = options, .parameters = parameters};
  if constexpr (sizeof...(Parameters) == 0) {
    subject.only_case = {body, [] { return std::vector<std::string>(); }};
  } else {
    using Arguments = std::tuple<std::decay_t<Parameters>...>;
    subject.cases = rc::gen::map(
        rc::gen::tuple(rc::gen::arbitrary<std::decay_t<Parameters>>()...),
        [body](Arguments&& generated) {
          const auto arguments = std::make_shared<const Arguments>(std::move(generated));
          const auto show = [](const auto&... each) {
            return std::vector<std::string>{rc::toString(each)...};
          };
          return Case{[body, arguments] { std::apply(body, Arguments(*arguments)); },
                      [show, arguments] { return std::apply(show, *arguments); }};
        });
  }
  return subject;
}

template <class Body>
Subject make_subject(Body&& body, const PropertyOptions& options = {},
                     const char* parameters = "") {
  return make_subject<std::decay_t<Body>>(
      std::forward<Body>(body), static_cast<const decltype(std::function(body))*>(nullptr), options,
      parameters);
}

}  // namespace weft::props
