#pragma once

#include <map>
#include <string>
#include <typeinfo>

#include "weft/runtime/isolate/id.h"
#include "weft/runtime/platform/error.h"
#include "weft/runtime/platform/spin.h"

namespace weft::detail {

class Shards;

// A runtime's names for its isolates. A name is free again once its isolate has ended. Any thread
// may call it.
class Directory {
 public:
  explicit Directory(const Shards& shards) : shards_(shards) {}

  enum class Asker : bool { anyone, holder };

  Result<> add(std::string_view name, IsolateId isolate, Asker asker = Asker::anyone);
  // While a name is held, only its holder can give it out. Returns false if it is in use.
  bool hold(std::string_view name);
  void let_go(std::string_view name);
  // Empty unless the name is that of a living `type`.
  IsolateId find(std::string_view name, const std::type_info& type) const;

 private:
  struct Entry {
    IsolateId isolate;
    bool is_held = false;
  };

  Entry& entry_for(std::string_view name);
  bool is_in_use(const Entry& entry) const { return entry.is_held || lives(entry.isolate); }
  bool lives(IsolateId isolate) const;

  const Shards& shards_;
  mutable SpinLock lock_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::size_t size_after_sweep_ = 0;
};

}  // namespace weft::detail
