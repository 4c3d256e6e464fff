#pragma once

#include <bit>
#include <cstdint>
#include <functional>

#include "weft/runtime/memory/array.h"

namespace weft {

// A hash map in a Context, and a handle like Array. Its entries lie in the order in which they were
// added, except that erasing one puts the last in its place. A key's hash must not change when it
// is exported.
template <class Key, class Value, class Hash = std::hash<Key>>
class Map {
 public:
  class Entry {
   public:
    Entry(Key key, Value value, std::size_t next)
        : key_(std::move(key)), value_(std::move(value)), next_(next) {}

    const Key& key() const { return key_; }
    Value& value() { return value_; }
    const Value& value() const { return value_; }

    void export_members(Exporter& exporter)
      requires Exportable<Key> && Exportable<Value>
    {
      exporter.nested(key_, value_);
    }

   private:
    friend class Map;

    Key key_;
    Value value_;
    std::size_t next_;  // In its bucket.
  };

  Map() = default;

  [[nodiscard]] static Result<Map> make(Context& context) {
    const auto entries = Array<Entry>::make(context);
    if (!entries) return detail::failure(entries.error());
    const auto buckets = Array<std::size_t>::make(context);
    if (!buckets) return detail::failure(buckets.error());
    return Map(*entries, *buckets);
  }

  Context* context() const { return entries_.context(); }
  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  Entry* begin() const { return entries_.begin(); }
  Entry* end() const { return entries_.end(); }

  // Null if there is none. It is good until the map changes.
  Value* find(const Key& key) const {
    const std::size_t index = empty() ? kNone : link_to(key);
    return index != kNone ? &entries_[index].value_ : nullptr;
  }

  // Adds the entry, or replaces its value. Fails with Error::size_limit or Error::no_memory, and
  // then leaves the map as it was.
  [[nodiscard]] Result<> set(Key key, Value value) const {
    if (Value* present = find(key)) return *present = std::move(value), Result<>();
    if (size() == buckets_.size()) {
      if (Result<> grown = add_buckets(); !grown) return grown;
    }
    std::size_t& bucket = bucket_of(key);
    Result<> added = entries_.push_back(Entry(std::move(key), std::move(value), bucket));
    if (added) bucket = size() - 1;
    return added;
  }

  // Returns whether there was such an entry.
  bool erase(const Key& key) const {  // NOLINT(modernize-use-nodiscard)
    if (find(key) == nullptr) return false;
    std::size_t& link = link_to(key);
    const std::size_t index = std::exchange(link, entries_[link].next_);
    if (Entry& last = entries_[size() - 1]; index != size() - 1) {
      link_to(last.key_) = index;
      entries_[index] = std::move(last);
    }
    entries_.pop_back();
    return true;
  }

  // Whether both name the same map.
  bool operator==(const Map& other) const { return buckets_ == other.buckets_; }

  // The entries go last, so that the map is the source's until all of it has moved.
  void export_members(Exporter& exporter)
    requires Exportable<Key> && Exportable<Value>
  {
    exporter.nested(buckets_, entries_);
  }

 private:
  static constexpr std::size_t kNone = SIZE_MAX;

  Map(Array<Entry> entries, Array<std::size_t> buckets) : entries_(entries), buckets_(buckets) {}

  std::size_t& bucket_of(const Key& key) const {
    // The standard hash of a number is that number, so it is spread by the golden ratio.
    const std::uint64_t spread = Hash()(key) * 0x9e3779b97f4a7c15U;
    return buckets_[spread >> (64 - std::countr_zero(buckets_.size()))];
  }

  // What holds the index of the key's entry, or else kNone.
  std::size_t& link_to(const Key& key) const {
    std::size_t* link = &bucket_of(key);
    while (*link != kNone && !(entries_[*link].key_ == key)) link = &entries_[*link].next_;
    return *link;
  }

  Result<> add_buckets() const {
    const std::size_t count = std::max<std::size_t>(2 * size(), 4);
    if (Result<> reserved = buckets_.reserve(count); !reserved) return reserved;
    std::ranges::fill(buckets_, kNone);
    while (buckets_.size() < count) buckets_.push_back(kNone).value();
    for (std::size_t i = 0; i < size(); ++i) {
      entries_[i].next_ = std::exchange(bucket_of(entries_[i].key_), i);
    }
    return {};
  }

  Array<Entry> entries_;
  Array<std::size_t> buckets_;
};

}  // namespace weft
