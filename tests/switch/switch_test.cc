// The context switch. It needs no backend, so that `on_aarch64` can run it under an emulator.
#include <execinfo.h>

#include <array>
#include <stdexcept>
#include <thread>

#include <gtest/gtest.h>

#include "weft/runtime/execution.h"

namespace weft {
namespace {

// A body on its own stack, which is given a way back to its caller.
class Coroutine {
 public:
  template <class Body>
  explicit Coroutine(Body body) {
    const auto run = [body](Parker& parker) {
      body([&] { parker.park([](Wake wake) { std::move(wake).wake(); }).value(); });
    };
    execution_ = make_execution(run, [] {}).value();
  }

  // Returns false once it has ended.
  bool resume() {
    std::exchange(execution_, {})
        .drive([](const Outcome<void>& outcome) { EXPECT_TRUE(outcome); },
               [this](Execution<void> dormant) { execution_ = std::move(dormant); });
    return static_cast<bool>(execution_);
  }

 private:
  Execution<void> execution_;
};

// Keeps more values alive across `pause` than there are registers that a callee saves.
template <class Pause, std::size_t... kIndex>
double churn(unsigned seed, Pause pause, std::index_sequence<kIndex...> /*indexes*/) {
  std::array whole{std::uint64_t{seed + kIndex}...};
  std::array real{static_cast<double>(seed * kIndex)...};
  for (int round = 0; round < 50; ++round) {
    ((whole[kIndex] = whole[kIndex] * 3 % 1009 + kIndex, real[kIndex] += whole[kIndex]), ...);
    pause();
  }
  return (... + (real[kIndex] * (kIndex + 1)));
}

template <class Pause>
double churn(unsigned seed, Pause pause) {
  return churn(seed, pause, std::make_index_sequence<16>());
}

TEST(Switch, KeepsTheRegistersOfBothSides) {
  double inside = 0;
  Coroutine coroutine([&](auto pause) { inside = churn(7, pause); });
  const double outside = churn(11, [&] { EXPECT_TRUE(coroutine.resume()); });
  EXPECT_FALSE(coroutine.resume());
  EXPECT_EQ(inside, churn(7, [] {}));
  EXPECT_EQ(outside, churn(11, [] {}));
}

// Inlined, it has no calling convention to hide a register that it fails to declare.
TEST(Switch, KeepsTheRegistersWhenItIsInlined) {
  struct Side : detail::Continuation {
    Continuation* other;
    double result;
  };
  const auto entry = [](detail::Continuation* self, detail::Continuation* from) {
    detail::begin_stack(from);
    auto& side = static_cast<Side&>(*self);
    side.result = churn(7, [&] { detail::switch_bare(side, *side.other); });
    detail::exit_stack(*side.other);
  };
  std::vector<std::byte> stack(detail::kDefaultStackSize);
  detail::Continuation main;
  Side side{{}, &main, 0};
  detail::prepare_stack(side, stack.data(), std::to_address(stack.end()), entry);
  const double outside = churn(11, [&] { detail::switch_bare(main, side); });
  detail::switch_bare(main, side);
  EXPECT_EQ(side.result, churn(7, [] {}));
  EXPECT_EQ(outside, churn(11, [] {}));
}

TEST(Switch, GivesAnAlignedStackWhoseBacktraceEnds) {
  Coroutine([](auto /*pause*/) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) % 16, 0U);
    std::array<void*, 100> frames{};
    EXPECT_LT(backtrace(frames.data(), frames.size()), 20);
  }).resume();
}

TEST(Switch, CarriesAnExceptionToAnotherThread) {
  Coroutine coroutine([](auto pause) {
    const auto rethrow_later = [&] {
      try {
        throw std::range_error("kept");
      } catch (...) {
        pause();
        throw;
      }
    };
    EXPECT_THROW(rethrow_later(), std::range_error);
  });
  EXPECT_TRUE(coroutine.resume());
  EXPECT_EQ(std::current_exception(), nullptr);
  std::jthread([&] { EXPECT_FALSE(coroutine.resume()); });
}

}  // namespace
}  // namespace weft
