// What protected pages show of isolates.
#include <sys/mman.h>
#include <unistd.h>

#include "weft/runtime/isolate.h"
#include "weft/tests/support/matchers.h"

namespace weft {
namespace {

struct Player {
  void init() { *place = reinterpret_cast<std::byte*>(this); }
  void on(int left) {
    if (left > 0) self(*this).send(left - 1).value();
    ++*turns;
  }
  static void on(void (*deed)()) { deed(); }

  std::byte** place;
  int* turns;
};

TEST(IsolateMemory, ATickTouchesNoIdleIsolate) {
  SKIP_WITHOUT_IO_URING();
  constexpr std::size_t kIdle = 100'000;
  Runtime runtime({.workers = 1});
  ASSERT_TRUE(boot(runtime, std::move(IsolateSpec().add<Player>({.slots = kIdle + 1}))));
  std::byte* first = nullptr;
  std::byte* last = nullptr;
  int turns = 0;
  Handle<Player> busy;
  ASSERT_TRUE(runtime.run([&] {
    busy = spawn_isolate(Player{&first, &turns}).value();
    for (std::size_t i = 0; i < kIdle; ++i) spawn_isolate(Player{&last, &turns}).value();
  }));
  const auto page = static_cast<std::size_t>(getpagesize());
  first += 2 * page - reinterpret_cast<std::uintptr_t>(first) % page;
  ASSERT_EQ(mprotect(first, last - first, PROT_NONE), 0);
  EXPECT_TRUE(runtime.run([&] { busy.send(9999).value(); }));
  ASSERT_EQ(mprotect(first, last - first, PROT_READ | PROT_WRITE), 0);
  EXPECT_EQ(turns, 10'000);
}

void write_to_a_protected_page() {
  *static_cast<volatile int*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 1;
}

TEST(Faults, EndTheProcessAndNameTheirTask) {
  SKIP_WITHOUT_IO_URING();
  const auto run = [](auto main) { std::ignore = Runtime({.workers = 1}).run(main); };
  const auto in_an_isolate = [] {
    std::byte* place = nullptr;
    boot(std::move(IsolateSpec().add<Player>())).value();
    spawn_isolate(Player{&place})->send(&write_to_a_protected_page).value();
  };
  EXPECT_DEATH(run(in_an_isolate), "weft: SIGSEGV in Player#0.0\n");
  EXPECT_DEATH(run(write_to_a_protected_page), "weft: SIGSEGV in main\n");
  EXPECT_DEATH(run([] { __builtin_trap(); }), "weft: SIGILL in main\n");
}

}  // namespace
}  // namespace weft
