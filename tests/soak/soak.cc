// Connection churn, cancels and restarts on the real backend and loopback, for a given time. It
// fails on a wrong reply, and if descriptors, tasks or memory pile up.
#include <sys/resource.h>

#include <random>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "weft/examples/echo/echo.h"
#include "weft/runtime/supervision.h"
#include "weft/tests/support/descriptors.h"

namespace {

using namespace weft;
using namespace std::chrono_literals;

constexpr int kClients = 32;
constexpr int kReports = 10;

std::atomic<long> exchanges;
std::atomic<long> interruptions;
std::atomic<long> starts;

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

// Whatever comes back before a cancel or the deadline must be right.
void exchange(Address server, std::uint64_t chance) {
  const Deadline deadline = chance % 4 == 0 ? Deadline(chance % 2000 * 1us) : Deadline();
  const std::string request(1 + chance % 40'000, static_cast<char>(chance >> 8U));
  const auto give_up = [](std::error_code error) {
    if (error != Error::cancelled && error != Error::timed_out) throw std::system_error(error);
    ++interruptions;
  };
  Result<TcpStream> stream = TcpStream::connect(server, deadline);
  if (!stream) return give_up(stream.error());
  if (const auto sent = stream->send_all(request, deadline); !sent)
    return give_up(sent.error().code);
  for (std::string_view due = request; !due.empty();) {
    const Result<Buffer> reply = stream->recv(deadline);
    if (!reply) return give_up(reply.error());
    require(!reply->empty() && due.starts_with(reply->text()), "a reply is wrong");
    due.remove_prefix(reply->size());
  }
  ++exchanges;
}

struct Question {
  using Reply = std::uint64_t;
  std::uint64_t number;
};

struct Fragile {
  static void init() { ++starts; }
  static Next on(Call<Question> call) {
    if (call->number % 8 == 0) return crash("as planned");
    call.reply(call->number + 1);
    return wait_message;
  }
};

void churn(const std::array<Address, 2>& servers, std::mt19937_64& random) {
  TaskGroup clients;
  for (int i = 0; i < kClients; ++i) {
    const std::uint64_t number = random();
    clients.spawn(exchange, servers.at(i % 2), random());
    clients.spawn([number] {
      const auto reply = resolve<Fragile>("fragile").call(Question{number});
      require(!reply || *reply == number + 1, "an answer is wrong");
    });
  }
  // The pause also keeps the ports that wait to be reused within the kernel's limit.
  sleep(random() % 4000 * 1us).value();
  if (random() % 2 == 0) clients.cancel();
  clients.join();
}

struct Usage {
  static Usage now() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return {open_descriptors(), std::ssize(list_tasks()), usage.ru_maxrss};
  }

  long descriptors;
  long tasks;
  long peak_kilobytes;
};

void soak(Clock::duration time) {
  std::array listeners = {TcpListener::listen(Address::loopback(0)).value(),
                          TcpListener::listen(Address::loopback(0)).value()};
  const std::array addresses = {listeners[0].local_address().value(),
                                listeners[1].local_address().value()};
  SupervisorSpec spec{.window = 1ns, .backoff = {}};
  spec.add_isolate({"fragile"}, Fragile());
  spec.add_fiber({"fibers"}, [&] { echo::serve_with_fibers(listeners[0]); });
  spec.add_fiber({"isolates"}, [&] { echo::serve_with_isolates(listeners[1]); });
  Supervisor root = supervise(spec).value();

  std::mt19937_64 random;
  std::vector<Usage> usages;
  for (int report = 0; report < kReports; ++report) {
    const Clock::time_point end = Clock::now() + time / kReports;
    while (Clock::now() < end) churn(addresses, random);
    sleep(500ms).value();  // The servers see their last clients go.
    const Usage& usage = usages.emplace_back(Usage::now());
    fmt::print("{} exchanges, {} interrupted, {} starts; {} descriptors, {} tasks, at most {} kB\n",
               exchanges.load(), interruptions.load(), starts.load(), usage.descriptors,
               usage.tasks, usage.peak_kilobytes);
    std::fflush(stdout);
    require(usage.descriptors == usages[0].descriptors && usage.tasks == usages[0].tasks,
            "something has leaked");
  }
  require(10 * usages.back().peak_kilobytes < 11 * usages[kReports / 2].peak_kilobytes,
          "memory keeps growing");
  root.stop();
}

}  // namespace

int main(int argc, char** argv) try {
  unsigned seconds = 0;
  CLI::App app("Stresses the real backend on loopback.");
  app.add_option("SECONDS", seconds)->required()->check(CLI::Range(1, 86'400));
  CLI11_PARSE(app, argc, argv);
  set_log_sink([](const LogLine& /*line*/) {});  // Each crash is logged.
  Runtime runtime({.workers = 3});
  IsolateSpec spec = echo::isolate_spec();
  spec.add<Fragile>();
  boot(runtime, std::move(spec)).value();
  const RunResult result = runtime.run([=] { soak(seconds * 1s); });
  if (!result) throw std::runtime_error(result.error().message);
} catch (const std::exception& exception) {
  std::puts(exception.what());
  return 1;
}
