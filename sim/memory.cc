#include "weft/sim/memory.h"

#include <algorithm>
#include <cstring>

#include "weft/sim/world.h"

namespace weft::sim {
namespace {

using detail::Action;

// A view costs as much as there are locations. Those past so many are sequentially consistent.
constexpr std::size_t kMostLocations = 512;
// A store must become visible in the end.
constexpr unsigned kMostStaleReads = 3;

}  // namespace

Exchange perform(const detail::Access& access) {
  Exchange exchange;
  if (access.size == 0) return exchange;
  std::memcpy(&exchange.found, access.object, access.size);
  exchange.left = exchange.found;
  std::uint64_t value = access.operand;
  switch (access.action) {
    case Action::load:
      return exchange;
    case Action::compare_exchange:
      if (exchange.found != access.expected) return exchange;
      break;
    case Action::fetch_add:
      value += exchange.found;
      break;
    case Action::fetch_and:
      value &= exchange.found;
      break;
    case Action::fetch_or:
      value |= exchange.found;
      break;
    default:
      break;
  }
  std::memcpy(access.object, &value, access.size);
  exchange.left = value & ~std::uint64_t{0} >> (64U - 8U * access.size);
  exchange.is_write = true;
  return exchange;
}

std::uint32_t& Memory::View::operator[](std::size_t location) {
  if (location >= floors.size()) floors.resize(location + 1);
  return floors[location];
}

void Memory::View::join(const View& other) {
  if (other.floors.size() > floors.size()) floors.resize(other.floors.size());
  std::uint32_t* own = floors.data();
  for (const std::uint32_t floor : other.floors) {
    *own = std::max(*own, floor);
    ++own;
  }
}

void Memory::switch_on() {
  is_on_ = true;
  minds_.clear();
  locations_.clear();
  by_object_.clear();
  for (View* view : {&sequential_, &shared_, &everyones_}) view->floors.clear();
}

Memory::Mind& Memory::mind_of(std::size_t thread) {
  while (minds_.size() <= thread) {
    Mind& added = minds_.add();
    added.seen = everyones_;
    added.acquirable.floors.clear();
    added.fenced.floors.clear();
  }
  return minds_[thread];
}

Memory::Location* Memory::location_of(const Object& object, std::uint64_t value) {
  if (by_object_.size() <= object.index) by_object_.resize(object.index + 1);
  Location*& location = by_object_[object.index];
  if (location == nullptr) {
    if (locations_.size() == kMostLocations) return nullptr;
    location = &locations_.add();
    location->id = object.id;
    location->index = locations_.size() - 1;
    location->oldest = location->newest = 0;
  } else if ((*location)[location->newest].value != value) {
    location->oldest = ++location->newest;  // It was written behind the model's back.
  } else {
    return location;
  }
  Store& first = (*location)[location->newest];
  first.value = value;
  first.released.floors.clear();
  first.stale_reads = 0;
  return location;
}

// The default is the newest.
std::uint32_t Memory::choose_store(Location& location, std::uint32_t floor, ChoiceKey choice) {
  floor = std::max(floor, location.oldest);
  const std::uint32_t number =
      location.newest - world().dispatcher.draw(choice, location.newest - floor + 1);
  if (number != location.newest && ++location[number].stale_reads == kMostStaleReads)
    location.oldest = number + 1;
  return number;
}

Exchange Memory::access(std::size_t thread, const Object& object, const detail::Access& access,
                        ChoiceKey choice) {
  Exchange exchange = perform(access);
  Location* location = location_of(object, exchange.found);
  if (location == nullptr) return share_view(thread), exchange;
  Mind& mind = mind_of(thread);
  const bool is_sequential = access.order == std::memory_order_seq_cst;
  std::uint32_t number = location->newest;
  if (access.action == Action::load) {
    const std::uint32_t floor =
        std::max(mind.seen[location->index], is_sequential ? sequential_[location->index] : 0);
    number = choose_store(*location, floor, choice);
    exchange.found = (*location)[number].value;
    exchange.is_stale = exchange.found != exchange.left;
  }
  const View& read = (*location)[number].released;
  const bool reads = access.action != Action::store;
  if (reads) (acquires(access.order) ? mind.seen : mind.acquirable).join(read);
  if (exchange.is_write) number = ++location->newest;
  mind.seen[location->index] = number;
  if (is_sequential) sequential_[location->index] = number;
  if (!exchange.is_write) return exchange;

  if (number - location->oldest == kStoresKept) ++location->oldest;
  Store& store = (*location)[number];
  store.value = exchange.left;
  store.stale_reads = 0;
  store.released = releases(access.order) ? mind.seen : mind.fenced;
  if (reads) store.released.join(read);  // It continues a release sequence.
  return exchange;
}

void Memory::fence(std::size_t thread, std::memory_order order) {
  Mind& mind = mind_of(thread);
  if (acquires(order)) mind.seen.join(mind.acquirable);
  if (order == std::memory_order_seq_cst) {
    mind.seen.join(sequential_);
    sequential_ = mind.seen;
  }
  if (releases(order)) mind.fenced = mind.seen;
}

void Memory::fence_all_threads() {
  for (int round = 0; round < 2; ++round) {
    for (std::size_t thread = 0; thread < minds_.size(); ++thread)
      fence(thread, std::memory_order_seq_cst);
  }
  everyones_ = sequential_;
}

void Memory::share_view(std::size_t thread) {
  View& seen = mind_of(thread).seen;
  seen.join(shared_);
  shared_ = seen;
}

std::uint64_t Memory::hash_of_view(std::size_t thread) {
  std::uint64_t hash = 0;
  if (!is_on_) return hash;
  const std::vector<std::uint32_t>& floors = mind_of(thread).seen.floors;
  for (std::size_t i = 0; i < floors.size(); ++i)
    hash += floors[i] != 0 ? combine(locations_[i].id, floors[i]) : 0;
  return hash;
}

}  // namespace weft::sim
