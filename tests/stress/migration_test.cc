// An optimiser may assume that a function stays on one thread, and keep a thread-local's address.
// These tests matter most under --config=lto.
#include <unistd.h>

#include <array>

#include "weft/runtime/context.h"
#include "weft/runtime/io.h"
#include "weft/tests/support/matchers.h"

namespace weft {
namespace {

// Returns on another worker: a fiber that is pinned here holds this one until then.
[[gnu::always_inline]] inline void migrate() {
  std::atomic<bool> has_moved = false;
  const unsigned before = worker_id().value();
  const auto hold = [&] {
    while (!has_moved) {
    }
  };
  const Fiber<> holder = go({.worker = before}, hold).value();
  EXPECT_NE(worker_id(), before);
  has_moved = true;
  EXPECT_OK(holder.join());
}

TEST(Migration, EverythingFollowsAFiberWithinOneFunction) {
  SKIP_WITHOUT_IO_URING();
  Runtime runtime({.workers = 2, .longest_slice = {}});
  std::array<pid_t, 2> threads{};
  FiberLocal<int> local;
  const auto main = [&] {
    for (const unsigned i : {0U, 1U}) {
      threads.at(i) = spawn({.worker = i}, gettid).value().join().value();
    }
    const Fiber<> self = current_fiber();
    const OpenContext context = Context::open().value();
    TcpListener listener = TcpListener::listen(Address::loopback()).value();
    TcpStream near = TcpStream::connect(listener.local_address().value()).value();
    TcpStream far = listener.accept().value();
    for (int round = 0; round < 200; ++round) try {
        EXPECT_EQ((*local)++, round);
        throw std::runtime_error(std::to_string(round));
      } catch (const std::runtime_error& error) {
        const std::exception_ptr caught = std::current_exception();
        EXPECT_TRUE(near.send_all(std::string_view(error.what())));
        migrate();
        EXPECT_EQ(gettid(), threads.at(worker_id().value()));
        EXPECT_EQ(current_fiber(), self);
        EXPECT_EQ(Context::current(), context.get());
        EXPECT_EQ(std::current_exception(), caught);
        EXPECT_EQ(far.recv().value().text(), error.what());
      }
  };
  EXPECT_EQ(problem_of(runtime.run(main)), "");
}

}  // namespace
}  // namespace weft
