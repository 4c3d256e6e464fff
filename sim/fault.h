// The kinds of fault that the simulator can bring about.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace weft {

// Replay tokens depend on the numbering, so new ones go last.
enum class Fault : std::uint8_t {
  kill,                // A node's process dies. Its page cache and its kernel live on.
  power_loss,          // A node dies with whatever it had not synced, and says nothing.
  pause,               // A node's process stands still.
  partition,           // Packets between two groups of nodes are lost.
  one_way_partition,   // The same, in one direction.
  held_link,           // Packets between two nodes wait, and then all arrive.
  connection_reset,    // Both ends of a TCP connection get ECONNRESET.
  packet_loss,         // Of a UDP datagram, as are the next two.
  packet_duplication,  //
  packet_reordering,   //
  disk_error,          // A read or a write fails with EIO.
  disk_full,           // No file can grow: ENOSPC.
  sync_failure,        // A sync fails with EIO, and its writes never reach the disk.
  bit_flip,            // A read finds that one stored bit has changed.
  misdirected_write,   // A write lands elsewhere in its file, and reports success.
  clock_skew,          // A node's wall clock jumps ahead.
  clock_step_back,     // It jumps back.
  clock_drift,         // Both its clocks run fast or slow.
  isolate_crash,       // In place of a turn.
  fiber_cancel,        //
  no_memory,           // Weft is refused a stack, a Context or a socket.
};

// A set of them: `Fault::kill | Fault::pause`.
class Faults {
 public:
  constexpr Faults() = default;
  constexpr Faults(Fault fault) : bits_(1U << static_cast<unsigned>(fault)) {}

  static constexpr unsigned kKinds = static_cast<unsigned>(Fault::no_memory) + 1;
  static constexpr Faults all() { return of_bits(~0U); }
  static constexpr Faults of_bits(std::uint32_t bits) {
    Faults faults;
    faults.bits_ = bits & ((1U << kKinds) - 1);
    return faults;
  }

  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool contains(Fault fault) const { return (bits_ & Faults(fault).bits_) != 0; }
  constexpr std::uint32_t bits() const { return bits_; }

 private:
  std::uint32_t bits_ = 0;
};

constexpr Faults operator|(Faults a, Faults b) { return Faults::of_bits(a.bits() | b.bits()); }
constexpr Faults operator&(Faults a, Faults b) { return Faults::of_bits(a.bits() & b.bits()); }
constexpr Faults operator-(Faults a, Faults b) { return Faults::of_bits(a.bits() & ~b.bits()); }
constexpr Faults operator|(Fault a, Fault b) { return Faults(a) | b; }

namespace sim {
// Such as "power loss".
std::string_view name_of(Fault fault);
}  // namespace sim

}  // namespace weft
