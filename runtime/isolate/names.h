// Finding isolates by name, from a fiber or an isolate. A supervisor gives each new instance of a
// child that child's name, so the name outlasts restarts where a handle does not.
#pragma once

#include <string_view>

#include "weft/runtime/isolate/handle.h"

namespace weft {

// The name, of 1 to 256 bytes, is the isolate's until that ends. Fails with Error::name_taken,
// Error::stale_handle or Error::bad_setting.
[[nodiscard]] inline Result<> register_name(std::string_view name, IsolateId isolate,
                                            Site site = Site::current()) {
  detail::step(detail::Action::store, nullptr, site);
  const detail::Shard* shard = detail::Shard::current(site);
  if (shard == nullptr) return detail::failure(Error::stale_handle);
  return shard->all().directory().add(name, isolate);
}

// Empty if no living T has that name. Sending to it then fails with Error::stale_handle.
template <class T>
Handle<T> resolve(std::string_view name, Site site = Site::current()) {
  detail::step(detail::Action::load, nullptr, site);
  const detail::Shard* shard = detail::Shard::current(site);
  return Handle<T>(shard != nullptr ? shard->all().directory().find(name, typeid(T)) : IsolateId());
}

}  // namespace weft
