// The I/O workloads on fibers.
#include "weft/runtime/fiber.h"
#include "weft/runtime/io.h"
#include "weft/tools/bench/io_workloads.h"
#include "weft/tools/bench/on_fiber.h"

namespace bench {
namespace {

using namespace weft;

// Times `count` fibers, each of which calls `body` with its number.
template <class Body>
Measurement time_fibers(long n, int count, Body body) {
  const Stopwatch stopwatch;
  TaskGroup group;
  for (int i = 0; i < count; ++i) group.spawn(body, i);
  group.join();
  return stopwatch.nanoseconds_each(n);
}

Measurement bulk(long n) {
  TcpListener listener = TcpListener::listen(Address::loopback()).value();
  TcpStream near = TcpStream::connect(listener.local_address().value()).value();
  TcpStream far = listener.accept().value();
  return time_fibers(n, 2, [&](int number) {
    std::vector<char> bytes(kChunk);
    for (long i = 0; number == 0 && i < n; ++i) require(near.send_all(bytes));
    for (std::size_t left = n * kChunk; number == 1 && left != 0;) left -= far.recv(bytes).value();
  });
}

Measurement accepts(long n) {
  TcpListener listener = TcpListener::listen(Address::loopback()).value();
  const Address address = listener.local_address().value();
  return time_fibers(n, kClients, [&](int number) {
    for (long i = number; i < n; i += kClients) {
      TcpStream::connect(address).value().abort();
      listener.accept().value().abort();
    }
  });
}

Measurement udp(long n) {
  return time_fibers(n, kClients, [&](int number) {
    UdpSocket socket = UdpSocket::bind(Address::loopback()).value();
    const Address address = socket.local_address().value();
    std::array<char, kDatagram> bytes{};
    for (long i = number; i < n; i += kClients) {
      require(socket.send_to(bytes, address));
      require(socket.recv(bytes));
    }
  });
}

template <bool kIsDirect>
Measurement reads(long n) {
  const ScratchFile scratch(blocks_for(n));
  File file = File::open(ScratchFile::kPath, {.direct = kIsDirect}).value();
  require(file.sync());
  return time_fibers(n, kReaders, [&](int number) {
    Buffer block = Buffer::aligned(kBlock);
    for (long i = number; i < n; i += kReaders)
      require(file.read_at(block, scattered_offset(i, n)) == kBlock, "a read was short");
  });
}

Measurement appends(long n) {
  const ScratchFile scratch(0);
  File file = File::open(ScratchFile::kPath, {.write = true}).value();
  const std::string block(kBlock, 'x');
  return time_fibers(n, 1, [&](int /*number*/) {
    for (long i = 0; i < n; ++i) require(file.append(block) && file.sync(), "a call failed");
  });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  // Making the file is one long slice.
  const weft::RuntimeOptions options{.longest_slice = std::chrono::minutes(1)};
  return run("weft-fibers",
             {{"bulk", on_fiber(bulk, options)},
              {"accept", on_fiber(accepts, options)},
              {"udp", on_fiber(udp, options)},
              {"read", on_fiber(reads<true>, options)},
              {"read-cached", on_fiber(reads<false>, options)},
              {"append", on_fiber(appends, options)}},
             argc, argv);
}
