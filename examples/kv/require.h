#pragma once

#include <string>
#include <system_error>

#include "weft/runtime/io.h"

namespace kv {

// For what a member cannot go on without.
template <class T>
T require(weft::Result<T> result, std::string_view deed, std::string_view object) {
  if (result) return *std::move(result);
  throw std::system_error(result.error(),
                          "cannot " + std::string(deed) + ' ' + std::string(object));
}

// A killed process lets go of its ports and files only as the kernel takes its ring down.
template <class Take>
auto when_free(Take take) {
  using namespace std::chrono_literals;
  for (int tries_left = 100;; --tries_left) {
    auto taken = take();
    const bool is_in_use = !taken && (taken.error() == std::errc::address_in_use ||
                                      taken.error() == std::errc::device_or_resource_busy);
    if (!is_in_use || tries_left == 0 || !weft::sleep(10ms)) return taken;
  }
}

inline weft::TcpListener listen(const weft::Address& address) {
  return require(when_free([&] { return weft::TcpListener::listen(address); }), "listen on",
                 address.to_string());
}

}  // namespace kv
