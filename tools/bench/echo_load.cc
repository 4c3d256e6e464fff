// Starts an echo server on one core, with a free loopback port as its last argument, and loads it
// from another. Each connection has one 64-byte request in flight, and every reply is checked.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <thread>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "weft/tools/bench/echo_ring.h"

namespace bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::uint64_t kSendFailed = UINT64_MAX;

std::uint16_t free_port() {
  const int listener = listen_on(0);
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
  close(listener);
  return ntohs(address.sin_port);
}

pid_t start_server(std::vector<std::string> command, std::uint16_t port) {
  const pid_t server = fork();
  require(server >= 0, "cannot fork");
  if (server != 0) return server;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  pin_to_core(0);
  command.push_back(std::to_string(port));
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  execvp(words[0], words.data());
  fail("cannot start " + command[0]);
}

int connect_to(std::uint16_t port, pid_t server) {
  const sockaddr_in address = loopback(port);
  for (;; std::this_thread::sleep_for(10ms)) {
    require(waitpid(server, nullptr, WNOHANG) == 0, "the server has ended");
    const int client = tcp_socket();
    if (connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
      return client;
    close(client);
  }
}

class Load {
 public:
  // With no `interval`, a reply is followed by a request at once.
  explicit Load(Clock::duration interval) : interval_(interval) {}

  void add(int socket) {
    const int slot = static_cast<int>(connections_.size());
    require(io_uring_register_files_update(&ring_.ring, slot, &socket, 1) == 1, "cannot register");
    close(socket);
    connections_.push_back({fmt::format("{:064}", slot)});
    ring_.keep_receiving(slot, slot);
    idle_.push_back(slot);
  }

  // The latencies. Each counts from when its request was due, even if no connection was free then.
  std::vector<Clock::duration> run_for(Clock::duration time) {
    std::vector<Clock::duration> latencies(1U
                                           << 22U);  // Touched now, so that no page faults later.
    latencies.clear();
    const Clock::time_point start = Clock::now();
    for (Clock::time_point now = start, due = start; now < start + time; now = Clock::now()) {
      for (; !idle_.empty() && due <= now; due += interval_, idle_.pop_front()) {
        Connection& connection = connections_[idle_.front()];
        connection.asked = interval_ != 0s ? due : now;
        ring_.send(idle_.front(), connection.request, kSendFailed, IOSQE_CQE_SKIP_SUCCESS);
      }
      io_uring_submit_and_get_events(&ring_.ring);
      ring_.for_each_completion([&](const io_uring_cqe& received) { take(received, latencies); });
    }
    return latencies;
  }

 private:
  struct Connection {
    std::string request;
    std::size_t received = 0;
    Clock::time_point asked;
  };

  void take(const io_uring_cqe& received, std::vector<Clock::duration>& latencies) {
    require(received.user_data != kSendFailed && received.res > 0, "a connection failed");
    const int slot = static_cast<int>(received.user_data);
    Connection& connection = connections_[slot];
    const std::span<const char> bytes = ring_.bytes_of(received);
    require(connection.request.compare(connection.received, bytes.size(), bytes.data(),
                                       bytes.size()) == 0,
            "wrong reply");
    ring_.recycle(EchoRing::buffer_of(received));
    if ((received.flags & IORING_CQE_F_MORE) == 0) ring_.keep_receiving(slot, slot);
    connection.received = (connection.received + bytes.size()) % connection.request.size();
    if (connection.received != 0) return;
    latencies.push_back(Clock::now() - connection.asked);
    idle_.push_back(slot);
  }

  EchoRing ring_;
  Clock::duration interval_;
  std::deque<Connection> connections_;
  std::deque<int> idle_;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  using namespace bench;
  unsigned connections = 0;
  double seconds = 1;
  unsigned rate = 0;
  std::vector<std::string> command;
  CLI::App app("Prints an echo server's rate, and its latencies.");
  app.add_option("--seconds", seconds)->check(CLI::Range(0.01, 60.0));
  app.add_option("--rate", rate, "Requests a second. By default, as many as it answers.");
  app.add_option("CONNECTIONS", connections)->required()->check(CLI::Range(1U, EchoRing::kSlots));
  app.add_option("SERVER", command, "After --")->required();
  CLI11_PARSE(app, argc, argv);

  const std::uint16_t port = free_port();
  const pid_t server = start_server(command, port);
  pin_to_core(1);
  const auto load = std::make_unique<Load>(rate != 0 ? Clock::duration(1s) / rate : 0s);
  for (unsigned i = 0; i < connections; ++i) load->add(connect_to(port, server));
  const auto time = std::chrono::round<Clock::duration>(seconds * 1s);
  load->run_for(time / 4);
  std::vector<Clock::duration> latencies;
  while (latencies.empty()) latencies = load->run_for(time);
  kill(server, SIGKILL);
  waitpid(server, nullptr, 0);

  fmt::print("echo-load rate 1 {:.2f} kreq/s\n",
             static_cast<double>(latencies.size()) / seconds / 1e3);
  std::ranges::sort(latencies);
  for (const auto& [name, thousandths] : {std::pair("p50", 500U), {"p99", 990U}, {"p99.9", 999U}}) {
    fmt::print("echo-load {} 1 {:.2f} us\n", name,
               latencies[latencies.size() * thousandths / 1000] / 1.0us);
  }
} catch (const std::exception& exception) {
  bench::fail(exception.what());
}
