// The echo example beside fibers that compute, and yield every 100 µs. N is the port.
#include "weft/examples/echo/echo.h"
#include "weft/tools/bench/on_fiber.h"

namespace bench {
namespace {

using namespace std::chrono_literals;

void compute() {
  for (; !weft::is_cancelled(); weft::yield()) {
    for (const auto end = weft::Clock::now() + 100us; weft::Clock::now() < end;) {
    }
  }
}

template <int kBusyFibers>
Measurement serve(long port) {
  weft::TcpListener listener = weft::TcpListener::listen(weft::Address::loopback(port)).value();
  for (int i = 0; i < kBusyFibers; ++i) require(weft::spawn(compute));
  echo::serve_with_fibers(listener);
  fail("the listener has closed");
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run("weft-echo", {{"beside1", on_fiber(serve<1>)}, {"beside10", on_fiber(serve<10>)}},
             argc, argv);
}
