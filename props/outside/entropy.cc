// In a run, entropy is the simulator's, and each process has generators of its own.
#include <array>
#include <cstdlib>
#include <optional>
#include <random>

#include "weft/props/outside/caller.h"
#include "weft/props/outside/stand_in.h"
#include "weft/props/real_world.h"
#include "weft/runtime/platform/node_local.h"
#include "weft/runtime/platform/random.h"

namespace weft::props::outside {
namespace {

// The C library's hidden state, as it is when a program starts.
class Generators {
 public:
  Generators() { initstate_r(1, table_.data(), table_.size(), &additive_); }
  Generators(const Generators&) = delete;
  Generators& operator=(const Generators&) = delete;

  void seed(unsigned value) { srandom_r(value, &additive_); }
  std::int32_t next() {
    std::int32_t value = 0;
    random_r(&additive_, &value);
    return value;
  }

  void seed48(long value) { srand48_r(value, &congruential_); }
  template <class Number>
  Number next48(int (*draw)(drand48_data*, Number*)) {
    Number value = 0;
    draw(&congruential_, &value);
    return value;
  }

 private:
  alignas(std::int32_t) std::array<char, 128> table_{};
  random_data additive_{};
  drand48_data congruential_{};
};

constinit NodeLocal<Generators> generators;

void fill(void* into, std::size_t size) {
  random_bytes(std::span(static_cast<std::byte*>(into), size));
}

std::uint32_t random_word() { return static_cast<std::uint32_t>(random_bits()); }

}  // namespace

WEFT_STAND_IN(ssize_t, getrandom, (void* into, std::size_t size, unsigned flags)) {
  if (!is_confined()) return real_getrandom(into, size, flags);
  fill(into, size);
  return static_cast<ssize_t>(size);
}

WEFT_STAND_IN(int, getentropy, (void* into, std::size_t size)) {
  constexpr std::size_t kMostBytes = 256;  // The real one gives the error for more.
  if (size > kMostBytes || !is_confined()) return real_getentropy(into, size);
  fill(into, size);
  return 0;
}

WEFT_STAND_IN(std::uint32_t, arc4random, ()) {
  return is_confined() ? random_word() : real_arc4random();
}

WEFT_STAND_IN(void, arc4random_buf, (void* into, std::size_t size)) {
  is_confined() ? fill(into, size) : real_arc4random_buf(into, size);
}

WEFT_STAND_IN(std::uint32_t, arc4random_uniform, (std::uint32_t bound)) {
  if (bound == 0 || !is_confined()) return real_arc4random_uniform(bound);
  return random_below(bound);
}

// std::random_device asks the processor, so the C library never hears of it.
WEFT_CXX_STAND_IN("_ZNSt13random_device9_M_getvalEv", unsigned, draw_from_device,
                  (std::random_device * device)) {
  return is_confined() ? random_word() : real_draw_from_device(device);
}

// It may open /dev/urandom, which the run will not read.
WEFT_CXX_STAND_IN(
    "_ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE", void,
    open_device, (std::random_device * device, const std::string* token)) {
  std::optional<RealWorld> exemption;
  if (is_confined()) exemption.emplace();
  real_open_device(device, token);
}

WEFT_STAND_IN(int, rand, ()) { return is_confined() ? generators->next() : real_rand(); }

WEFT_STAND_IN(long, random, ()) { return is_confined() ? generators->next() : real_random(); }

WEFT_STAND_IN(void, srand, (unsigned seed)) {
  is_confined() ? generators->seed(seed) : real_srand(seed);
}

WEFT_STAND_IN(void, srandom, (unsigned seed)) {
  is_confined() ? generators->seed(seed) : real_srandom(seed);
}

WEFT_STAND_IN(double, drand48, ()) {
  return is_confined() ? generators->next48(drand48_r) : real_drand48();
}

WEFT_STAND_IN(long, lrand48, ()) {
  return is_confined() ? generators->next48(lrand48_r) : real_lrand48();
}

WEFT_STAND_IN(long, mrand48, ()) {
  return is_confined() ? generators->next48(mrand48_r) : real_mrand48();
}

WEFT_STAND_IN(void, srand48, (long seed)) {
  is_confined() ? generators->seed48(seed) : real_srand48(seed);
}

}  // namespace weft::props::outside
