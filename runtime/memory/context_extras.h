#pragma once

#include <typeindex>
#include <unordered_map>

#include "weft/runtime/memory/context_access.h"

namespace weft::detail {

// What most Contexts never need. The Context's lock guards it.
struct ContextExtras {
  std::shared_ptr<std::function<void(const Problem&)>> error_handler;
  std::vector<Problem> errors;
  std::unordered_map<std::type_index, void*> slots;
  std::unordered_multimap<std::size_t, const Canon*> interned;  // By hash.
};

}  // namespace weft::detail
