#include "weft/runtime/memory/export_run.h"

#include <algorithm>
#include <ranges>

namespace weft {
namespace detail {
namespace {

// Interning again is recursive, and a fiber's stack is small.
constexpr unsigned kDeepestInterning = 64;

Object* object_in(const Allocation& allocation) {
  auto* object = std::launder(reinterpret_cast<Object*>(allocation.extent.begin));
  return allocation.is_object && object->kind != nullptr ? object : nullptr;
}

}  // namespace

Result<> Export::run(Context& from, Context& to,
                     const std::function<void(Exporter&)>& name_root) try {
  Export self(from, to);
  Exporter exporter(self);
  name_root(exporter);
  std::ranges::reverse(self.edges_);
  self.walk();
  if (self.error_) return failure(self.error_);
  self.apply_rebinds(0);
  return {};
} catch (const std::bad_alloc&) {
  return failure(Error::no_memory);
}

void Export::walk() {
  while (!error_ && !(edges_.empty() && visits_.empty())) {
    if (visits_.empty() || edges_.size() > visits_.back().first_edge) {
      const Edge edge = edges_.back();
      edges_.pop_back();
      follow(edge);
      continue;
    }
    const std::size_t finished = visits_.back().pending;
    visits_.pop_back();
    if (component_starts_.back() != finished) continue;
    component_starts_.pop_back();
    move_from(finished);
  }
}

void Export::follow(Edge edge) {
  const std::optional<Allocation> allocation = from_.find(edge.address);
  if (!allocation) return;
  Object* object = object_in(*allocation);
  const bool has_exporter = object != nullptr && object->kind->export_members != nullptr;
  const bool needs_exporter =
      edge.reach == Reach::object || (edge.reach == Reach::bytes && allocation->is_object);
  if (needs_exporter && !has_exporter) return fail(Error::not_exportable);

  const auto [place, is_new] = places_.emplace(allocation->extent.begin, pending_.size());
  if (!is_new) {
    while (component_starts_.back() > place->second) component_starts_.pop_back();
    return;
  }
  const std::size_t first_edge = edges_.size();
  component_starts_.push_back(pending_.size());
  visits_.push_back({pending_.size(), first_edge});
  pending_.push_back({*allocation, rebinds_.size()});
  if (!has_exporter) return;
  Exporter exporter(*this);
  object->kind->export_members(*object, exporter);
  std::ranges::reverse(std::span(edges_).subspan(first_edge));
}

void Export::move_from(std::size_t first_pending) {
  const std::span<const Pending> component = std::span(pending_).subspan(first_pending);
  {
    // Inner before outer, as everywhere. A sealed Context has no other user to wait for.
    const auto from_guard = from_.lock();
    const auto to_guard = to_.lock();
    Heap::Adopted moved;
    std::size_t size = 0;
    for (const Pending& each : component) {
      // Another user of the source may have exported it meanwhile.
      if (from_.is_shared_ && !from_.heap_.find(each.allocation.extent.begin)) continue;
      Heap::prepare_move(each.allocation, moved);
      size += each.allocation.size();
    }
    to_.heap_.prepare_to_adopt();
    const Budget* common = Budget::common(from_.budget_, to_.budget_);
    if (!Budget::take(to_.budget_, common, size)) return fail(Error::size_limit);

    Budget::give(from_.budget_, common, size);
    from_.used_ -= size;
    to_.used_ += size;
    // So that a container is destroyed before what it holds.
    for (const Pending& each : component | std::views::reverse) {
      if (!moved.contains(each.allocation.extent.begin)) continue;
      from_.heap_.disown(each.allocation);
      Object* object = object_in(each.allocation);
      if (object == nullptr || object->kind->destroy == nullptr) continue;
      from_.mortals_.remove(static_cast<Mortal&>(*object));
      to_.mortals_.push_front(static_cast<Mortal&>(*object));
    }
    to_.heap_.adopt(moved);
  }
  apply_rebinds(component.front().first_rebind);
  for (const Pending& each : component) places_.erase(each.allocation.extent.begin);
  pending_.resize(first_pending);
}

void Export::apply_rebinds(std::size_t first) {
  for (Context** owner : std::span(rebinds_).subspan(first)) *owner = &to_;
  rebinds_.resize(first);
}

const Canon* Export::reintern(const Canon* canon,
                              const std::function<Result<const Canon*>()>& intern_again) {
  if (canon == nullptr || canon->pool != &from_ || error_) return canon;
  if (const auto known = reinterned_.find(canon); known != reinterned_.end()) return known->second;
  if (reintern_depth_ == kDeepestInterning) return fail(Error::size_limit), canon;
  ++reintern_depth_;
  const Result<const Canon*> interned = intern_again();
  --reintern_depth_;
  if (!interned) return fail(interned.error()), canon;
  return reinterned_[canon] = *interned;
}

}  // namespace detail

void Exporter::rebind(Context*& owner) {
  if (owner != &run_.from()) return;
  run_.is_reinterning() ? fail(Error::not_exportable) : run_.rebind(owner);
}

void Exporter::fail(std::error_code error) { run_.fail(error ? error : Error::not_exportable); }

void Exporter::reach(const void* address, detail::Reach reach) {
  if (address == nullptr) return;
  if (!run_.is_reinterning()) return run_.reach(address, reach);
  // The new entry would point into the source if the export then failed.
  if (owns_address(address)) fail(Error::not_exportable);
}

bool Exporter::owns_address(const void* address) const { return run_.from().owns(address); }

}  // namespace weft
