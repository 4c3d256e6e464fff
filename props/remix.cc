#include "weft/props/remix.h"

#include <bit>
#include <utility>

namespace weft::props {
namespace {

using sim::Stream;

constexpr std::uint32_t bit_of(Stream stream) { return 1U << static_cast<unsigned>(stream); }

constexpr std::uint64_t place_of(sim::ChoiceKey key) { return std::uint64_t{1} << key.owner % 64; }

}  // namespace

Mix Mix::of(const Seed& seed, const Schedule& schedule, std::uint64_t which) {
  which %= seed.forks.size() + 1;
  Mix mix{which == 0 ? seed.value : sim::scramble(seed.forks[which - 1].seed),
          bit_of(Stream::detail)};
  for (const sim::Departure& departure : schedule) {
    mix.streams |= bit_of(departure.key.stream);
    if (departure.key.stream == Stream::buggify) mix.places |= place_of(departure.key);
    if (departure.key.stream == Stream::fault)
      mix.faults = mix.faults | static_cast<Fault>(departure.value - 1);
  }
  return mix;
}

Mix Mix::thinned(std::uint64_t chance) const {
  sim::Random random(chance);

  // Hiccups are the most numerous, and the least often needed.
  std::uint32_t kept = random.one_in(8) ? static_cast<std::uint32_t>(random.next()) : 0;
  kept |= bit_of(Stream::detail) | bit_of(Stream::buggify);
  std::uint32_t kinds = faults.bits();
  const std::uint32_t most =
      std::array{0U, 1U, 1U, 1U, 2U, 2U, 4U, Faults::kKinds}.at(random.below(8));
  while (std::cmp_greater(std::popcount(kinds), most))
    kinds &= ~(1U << random.below(Faults::kKinds));
  return {seed, streams & kept, Faults::of_bits(kinds),
          random.one_in(2) ? places : places & random.next()};
}

sim::Candidate* Remix::pick(const sim::Decision& decision) {
  return (mix_.streams & bit_of(Stream::schedule)) != 0 ? walk_.pick(decision) : decision.usual;
}

std::uint32_t Remix::draw(sim::ChoiceKey key, std::uint32_t bound) {
  if (key.stream == Stream::buggify && (mix_.places & place_of(key)) == 0) return 0;
  return (mix_.streams & bit_of(key.stream)) != 0 ? walk_.draw(key, bound) : 0;
}

std::optional<Fault> Remix::strike(sim::ChoiceKey key, Faults possible) {
  possible = possible & mix_.faults;
  return possible.empty() ? std::nullopt : walk_.strike(key, possible);
}

}  // namespace weft::props
