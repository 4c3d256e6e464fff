#include "weft/props/invariant.h"

#include "weft/sim/world.h"

namespace weft {

Invariant::Invariant(std::function<void()> check) : check_(std::move(check)) {
  const detail::Unwatched unwatched;
  sim::World& world = sim::world();
  world.setup();
  world.dispatcher.invariants.push_back({&check_, &world.process()});
}

Invariant::~Invariant() {
  const detail::Unwatched unwatched;
  sim::Dispatcher& dispatcher = sim::world().dispatcher;
  dispatcher.check_invariants();
  std::erase_if(dispatcher.invariants, [this](const auto& each) { return each.check == &check_; });
}

}  // namespace weft
