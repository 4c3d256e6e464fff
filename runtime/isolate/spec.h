// What isolates a runtime has, and how many. All of it is reserved at boot, as address space:
// only what is used becomes resident.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "weft/runtime/isolate/type.h"

namespace weft {

// Each figure is for one shard.
struct TypeOptions {
  std::size_t slots = 1024;  // How many may live at once: from 1 to 2^28.
  // From 1 to 65,535. A mailbox holds so many from its own shard, and so many from all others.
  std::size_t mailbox_capacity = 64;
  unsigned turns_per_tick = 256;  // How many turns the type takes before others get theirs.
  // Messages to this type that can be sent when the shard's pool is exhausted.
  std::size_t reserved_messages = 0;
};

struct Crash {
  IsolateId isolate;
  std::string type;
  std::string reason;
};

struct IsolateSpec {
  template <class T>
  IsolateSpec& add(const TypeOptions& options = {}) {
    static constexpr detail::IsolateType kType = detail::describe_type<T>();
    types.push_back({&kType, options});
    return *this;
  }

  // There is one shard for each worker. Unless this is 0, boot checks that it is their number.
  unsigned shards = 0;

  // For each shard, at most 2^28 of each.
  std::size_t messages = 65'536;  // That it has sent and nobody has handled, and replies to come.
  std::size_t large_messages = 16'384;  // The same, of over 72 bytes.
  std::size_t timers = 65'536;
  std::size_t operations = 65'536;
  std::size_t waits = 65'536;  // Calls, monitors, and senders that wait for room.
  std::size_t scratch_bytes = 1'048'576;

  // Runs on shard 0 after boot, to spawn the first isolates. It must not block.
  std::move_only_function<void()> on_boot;

  // Runs on the shard of each isolate that crashes, and must not block. Without it, a crash that no
  // monitor or supervisor hears of is logged, and fails a property.
  std::function<void(const Crash&)> on_crash;

  struct Entry {
    const detail::IsolateType* type;
    TypeOptions options;
  };
  std::vector<Entry> types;  // Filled by add(). At most 255.
};

}  // namespace weft
