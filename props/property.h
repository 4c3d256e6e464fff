// Properties: GoogleTest cases that run many times in the simulator.
//
//   WEFT_PROPERTY(Suite, Name, (int count, std::vector<Item> items), .workers = 2) { ... }
//
// rapidcheck generates the arguments, through rc::Arbitrary. The body is a fiber, and whatever
// follows the parameters initialises a PropertyOptions. The runs happen in child processes, so
// what they do to the test's memory is not seen afterwards.
#pragma once

#include <gtest/gtest.h>

#include "weft/props/subject.h"
#include "weft/runtime/fiber.h"

namespace weft {
namespace props {
void check_subject(const Subject& subject, Site site);
}

// The same for a function or lambda, from inside any GoogleTest case.
template <class Body>
void check(Body&& body, const PropertyOptions& options = {}, Site site = Site::current()) {
  props::check_subject(props::make_subject(std::forward<Body>(body), options), site);
}

}  // namespace weft

#define WEFT_PROPERTY(suite, name, parameters, ...)                                         \
  static void suite##_##name##_Property parameters;                                         \
  TEST(suite, name) {                                                                       \
    ::weft::props::check_subject(                                                           \
        ::weft::props::make_subject(suite##_##name##_Property, {__VA_ARGS__}, #parameters), \
        ::weft::Site::current());                                                           \
  }                                                                                         \
  static void suite##_##name##_Property parameters
