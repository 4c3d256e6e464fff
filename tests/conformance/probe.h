#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "weft/runtime/isolate.h"
#include "weft/tests/conformance/conformance.h"

namespace weft::conformance {

// A request whose handling the caller gives as a lambda.
struct Ask {
  using Reply = int;
  std::function<Next(Call<Ask>*)> answer;
};

// An isolate whose behaviour each test gives as lambdas.
struct Probe {
  // Through a pointer, since GCC 12's move_only_function needs its parameter types complete.
  struct Script : std::move_only_function<Next(Probe*)> {
    Script(std::nullptr_t /*none*/ = nullptr) {}
    template <std::invocable<Probe&> F>
    Script(F script)
        : move_only_function(
              [own = std::move(script)](Probe* self) mutable { return own(*self); }) {}
  };

  Next init() { return on_init ? on_init(this) : wait_message; }
  Next on(Script script) { return script(this); }
  // Other messages go to the log.
  Next on(int number) const { return note(std::to_string(number)); }
  Next on(Resume /*resume*/) const { return note("resume"); }
  static Next on(Call<Ask> call) { return std::exchange(call->answer, nullptr)(&call); }
  Next on(const Reply<Ask>& reply) const {
    if (!reply.result)
      return note(reply.result.error() == Error::no_reply ? "no reply" : "too late");
    return note("reply " + std::to_string(*reply.result) + " " + std::to_string(reply.tag));
  }
  Next on(const Ended& ended) const {
    constexpr std::array kExits{"unknown", "finished", "crashed", "stopped"};
    return note(kExits.at(static_cast<std::size_t>(ended.exit)) + (" " + ended.reason) +
                std::to_string(ended.tag));
  }
  Next on(Room /*room*/) const { return note("room"); }
  Next on(Accepted accepted) { return keep(std::move(accepted.stream), "accepted"); }
  Next on(Connected connected) { return keep(std::move(connected.stream), "connected"); }
  Next on(Sent sent) const {
    return note(sent.error ? "unsent" : "sent " + std::to_string(sent.count));
  }
  Next on(Received received) const {
    if (!received.bytes) return note(received.bytes.error().message());
    return note("received " + std::string(received.bytes->text()) + " " +
                std::to_string(received.tag));
  }

  Next note(std::string line) const {
    if (log != nullptr) {
      EXPECT_OK(log->try_send(std::move(line)));
    }
    return wait_message;
  }
  Next keep(Result<TcpStream> made, const char* line) {
    if (!made) return note(made.error().message());
    stream = std::move(*made);
    return note(line);
  }

  Channel<std::string>* log = nullptr;
  Script on_init;
  Census::Token token;
  TcpStream stream;
};

// Boots the calling fiber's runtime with probes, whose crashes also go to the log.
struct Lab {
  explicit Lab(const TypeOptions& options = {}, IsolateSpec spec = {})
      : isolates(boot(complete(std::move(spec), options)).value()) {}

  IsolateSpec complete(IsolateSpec spec, const TypeOptions& options) const {
    // It also keeps the log for as long as the isolates live.
    spec.on_crash = [kept = log](const Crash& crash) {
      EXPECT_OK(kept->try_send(crash.type + ": " + crash.reason));
    };
    spec.add<Probe>(options);
    return spec;
  }

  Handle<Probe> start(unsigned shard, Probe::Script on_init = nullptr) const {
    return spawn_isolate_on(shard, Probe{log.get(), std::move(on_init)}).value();
  }

  std::vector<std::string> next(std::size_t count) const {
    std::vector<std::string> lines;
    while (lines.size() < count) lines.push_back(log->recv().value());
    return lines;
  }

  std::shared_ptr<Channel<std::string>> log = std::make_shared<Channel<std::string>>(100);
  Isolates isolates;
};

// Keeps a shard from handling mail, so that what is sent to it stays queued.
class Roadblock {
 public:
  explicit Roadblock(unsigned shard) {
    group_.spawn({.worker = shard}, [this] {
      is_up_.store(true);
      while (is_up_.load()) {
      }
    });
    while (!is_up_.load()) yield();
  }
  Roadblock(const Roadblock&) = delete;
  Roadblock& operator=(const Roadblock&) = delete;
  ~Roadblock() { is_up_.store(false); }

 private:
  Atomic<bool> is_up_;
  TaskGroup group_;
};

template <class F>
Result<> run_in(Handle<Probe> probe, F script) {
  return probe.send(Probe::Script(std::move(script)));
}

}  // namespace weft::conformance
