// Boost.Asio on one thread, with no locks and a concrete executor. For echo, N is the port.
#include <array>
#include <boost/asio.hpp>
#include <utility>
#include <vector>

#include "weft/tools/bench/bench.h"

namespace bench {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Executor = asio::io_context::executor_type;
using Socket = tcp::socket::rebind_executor<Executor>::other;
using Acceptor = tcp::acceptor::rebind_executor<Executor>::other;
using Timer = asio::steady_timer::rebind_executor<Executor>::other;

struct Connection {
  Socket socket;
  std::array<char, 1024> data;
};

void answer(std::unique_ptr<Connection> owner) {
  Connection& connection = *owner;
  connection.socket.async_read_some(
      asio::buffer(connection.data),
      [&connection, owner = std::move(owner)](error_code error, std::size_t size) mutable {
        if (error) return;
        asio::async_write(
            connection.socket, asio::buffer(connection.data, size),
            [owner = std::move(owner)](error_code failed, std::size_t /*size*/) mutable {
              if (!failed) answer(std::move(owner));
            });
      });
}

void accept(Acceptor& acceptor) {
  acceptor.async_accept([&](error_code error, Socket socket) {
    if (error) return;
    socket.set_option(tcp::no_delay(true));
    answer(std::make_unique<Connection>(std::move(socket)));
    accept(acceptor);
  });
}

Measurement echo(Parameters parameters) {
  asio::io_context io(BOOST_ASIO_CONCURRENCY_HINT_UNSAFE);
  Acceptor acceptor(io,
                    {asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(parameters.n)});
  accept(acceptor);
  io.run();
  fail("cannot accept");
}

Measurement timers(Parameters parameters) {
  asio::io_context io(BOOST_ASIO_CONCURRENCY_HINT_UNSAFE);
  std::vector<Timer> all;
  all.reserve(parameters.n);
  const Stopwatch watch;
  for (long i = 0; i < parameters.n; ++i) {
    all.emplace_back(io, distant_delay(i)).async_wait([](error_code /*error*/) {});
  }
  for (Timer& timer : all) timer.cancel();
  io.run();
  return watch.nanoseconds_each(parameters.n);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run("asio", {{"echo", bench::echo}, {"timers", bench::timers}}, argc, argv);
}
