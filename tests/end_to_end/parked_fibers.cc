// Stops for a debugger, with two fibers parked.
#include <csignal>

#include "weft/runtime/fiber.h"

[[gnu::noinline]] static void await_order(weft::Channel<int>& orders) { orders.recv().value(); }

[[gnu::noinline]] static void nap() { weft::sleep(std::chrono::hours(1)).value(); }

int main() {
  weft::Channel<int> orders(0);
  const weft::RunResult result = weft::Runtime({.workers = 1}).run([&] {
    weft::TaskGroup group;
    group.spawn({.name = "waiter"}, [&] { await_order(orders); });
    group.spawn(nap);
    group.spawn({.name = "finished"}, [] {});
    weft::yield();
    std::raise(SIGTRAP);
    group.cancel();
  });
  return result ? 0 : 1;
}
