#pragma once

#include "weft/sim/choices.h"
#include "weft/sim/random.h"

namespace weft::sim {

// Short enough for a replay token, and long enough not to collide.
constexpr std::uint64_t derive_id(std::uint64_t parent, std::uint64_t count) {
  return combine(parent, count) & ((std::uint64_t{1} << 44U) - 1);
}

// The choices of one socket, disk or fault, in order.
struct Dice {
  // A number below `bound`. The default is 0.
  std::uint32_t draw(Stream stream, std::size_t bound);
  // How a fault plays out: each number is as likely.
  std::uint32_t roll(std::size_t bound) { return draw(Stream::detail, bound); }
  // `least`, doubled fewer than `doublings` times.
  Clock::duration draw_time(Stream stream, Clock::duration least, unsigned doublings) {
    return least * (1U << draw(stream, doublings));
  }

  std::uint64_t id = 0;
  std::uint32_t draws = 0;
  std::uint32_t chances = 0;  // Of a fault.
};

}  // namespace weft::sim
