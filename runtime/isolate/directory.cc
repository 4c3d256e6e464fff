#include "weft/runtime/isolate/directory.h"

#include <mutex>

#include "weft/runtime/isolate/shards.h"

namespace weft::detail {

Directory::Entry& Directory::entry_for(std::string_view name) {
  constexpr std::size_t kFewNames = 64;
  if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
  if (entries_.size() > 2 * size_after_sweep_ + kFewNames) {
    std::erase_if(entries_, [this](const auto& each) { return !is_in_use(each.second); });
    size_after_sweep_ = entries_.size();
  }
  return entries_[std::string(name)];
}

Result<> Directory::add(std::string_view name, IsolateId isolate, Asker asker) {
  if (name.empty() || name.size() > kLongestName) return failure(Error::bad_setting);
  if (!lives(isolate)) return failure(Error::stale_handle);
  const std::lock_guard lock(lock_);
  Entry& entry = entry_for(name);
  if (asker == Asker::anyone && entry.isolate != isolate && is_in_use(entry)) {
    return failure(Error::name_taken);
  }
  entry.isolate = isolate;
  return {};
}

bool Directory::hold(std::string_view name) {
  const std::lock_guard lock(lock_);
  Entry& entry = entry_for(name);
  return !is_in_use(entry) && (entry.is_held = true);
}

void Directory::let_go(std::string_view name) {
  const std::lock_guard lock(lock_);
  entry_for(name).is_held = false;
}

IsolateId Directory::find(std::string_view name, const std::type_info& type) const {
  std::unique_lock lock(lock_);
  const auto entry = entries_.find(name);
  const IsolateId isolate = entry != entries_.end() ? entry->second.isolate : IsolateId();
  lock.unlock();
  return lives(isolate) && shards_.find_arena(isolate.bits(), type) != nullptr ? isolate
                                                                               : IsolateId();
}

bool Directory::lives(IsolateId isolate) const {
  const Arena* arena = shards_.find_arena(isolate.bits());
  return arena != nullptr && arena->find(isolate.bits()) != nullptr;
}

}  // namespace weft::detail
