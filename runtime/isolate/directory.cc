#include "weft/runtime/isolate/directory.h"

#include <mutex>

#include "weft/runtime/isolate/shards.h"

namespace weft::detail {

Result<> Directory::add(std::string_view name, IsolateId isolate) {
  constexpr std::size_t kLongestName = 256;
  constexpr std::size_t kFewNames = 64;
  if (name.empty() || name.size() > kLongestName) return failure(Error::bad_setting);
  if (!lives(isolate)) return failure(Error::stale_handle);
  const std::lock_guard lock(lock_);
  if (const auto entry = entries_.find(name); entry != entries_.end()) {
    if (entry->second != isolate && lives(entry->second)) return failure(Error::name_taken);
    entry->second = isolate;
    return {};
  }
  if (entries_.size() > 2 * size_after_sweep_ + kFewNames) {
    std::erase_if(entries_, [this](const auto& entry) { return !lives(entry.second); });
    size_after_sweep_ = entries_.size();
  }
  entries_.emplace(name, isolate);
  return {};
}

IsolateId Directory::find(std::string_view name, const std::type_info& type) const {
  std::unique_lock lock(lock_);
  const auto entry = entries_.find(name);
  const IsolateId isolate = entry != entries_.end() ? entry->second : IsolateId();
  lock.unlock();
  return lives(isolate) && shards_.find_arena(isolate.bits(), type) != nullptr ? isolate
                                                                               : IsolateId();
}

bool Directory::lives(IsolateId isolate) const {
  const Arena* arena = shards_.find_arena(isolate.bits());
  return arena != nullptr && arena->find(isolate.bits()) != nullptr;
}

}  // namespace weft::detail
