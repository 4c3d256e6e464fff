#include "weft/sim/machine.h"

#include <csignal>

#include <fmt/core.h>

#include "weft/runtime/fiber/runtime.h"
#include "weft/sim/network/tcp_connection.h"
#include "weft/sim/port.h"
#include "weft/sim/world.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration kRestartDelay = 100ms;

std::vector<std::shared_ptr<TcpConnection>> connections_of(const Host& host) {
  std::vector<std::shared_ptr<TcpConnection>> all;
  all.reserve(host.connections.size());
  for (const auto& [port, connection] : host.connections) all.push_back(connection);
  return all;
}

[[noreturn]] void fail_with_exception(const Machine& machine) {
  world().dispatcher.fail(
      FailureKind::exception,
      fmt::format("node {} threw: {}", machine.options.name, detail::describe_current_exception()));
}

}  // namespace

Machine::Machine(std::size_t number, NodeOptions its_options, std::function<void()> entry)
    : index(number),
      options(std::move(its_options)),
      dice{derive_id(hash_text(options.name), 0)},
      disk(*this, derive_id(dice.id, 0)),
      entry_(std::move(entry)) {}

void Machine::adopt(Process& first) {
  process_ = &first;
  first.machine = this;
  if (index != 0) first.name = options.name;
  state_ = State::running;
}

void Machine::enter(State state) {
  state_ = state;
  ++epoch_;
}

void Machine::start() {
  if (is_up() || state_ == State::retired) return;
  // The monotonic clocks of two machines have nothing in common, nor those of two boots.
  if (!has_power())
    clock.boot(world().timeline.now(), lives_ == 0 ? 1000s * static_cast<long>(index) : 10s);
  ++epoch_;
  adopt(world().add_process(derive_id(dice.id, ++lives_)));
  world().dispatcher.start_thread([](void* self) { static_cast<Machine*>(self)->run_process(); },
                                  this, *process_);
}

void Machine::run_process() {
  World& here = world();
  try {
    // A copy, so that whatever state it has is fresh in each life.
    const std::function<void()> entry = entry_;
    options.own_runtime ? entry() : run_on_fiber(entry);
  } catch (...) {
    fail_with_exception(*this);
  }
  process_->destroy_locals();
  const detail::Unwatched unwatched;
  if (!process_->descriptors.empty()) {
    here.dispatcher.fail(FailureKind::leak,
                         fmt::format("leak: node {} exited with {} socket(s) or file(s) open",
                                     options.name, process_->descriptors.size()));
  }
  here.tell("exit " + options.name);
  end_process(State::exited);
  if (!options.restarts_on_exit) return;
  here.timeline.after(kRestartDelay, [this, epoch = epoch_] {
    if (epoch != epoch_) return;
    world().tell("restart " + options.name);
    start();
  });
}

void Machine::run_on_fiber(const std::function<void()>& entry) const {
  Runtime runtime({.workers = options.workers});
  RunResult result = runtime.run_until_stopped(
      [&] {
        entry();
        if (runtime.accepting_io()) runtime.stop();  // A drain ends by itself.
      },
      {});
  if (result || (options.restarts_on_exit && result.error().code == Error::escalated))
    result = runtime.shutdown();
  if (result) return;
  const Problem& problem = result.error();
  world().dispatcher.fail(
      problem.code == Error::deadlock ? FailureKind::deadlock : FailureKind::trap,
      fmt::format("node {}: {}", options.name, problem.message));
}

void Machine::end_process(State state) {
  if (!is_up()) return;
  World& here = world();
  if (state != State::exited) here.count_abandoned(process_->threads.size());
  here.dispatcher.bury(*process_);
  process_->waiters.withdraw_all();
  held_signals_.clear();
  disk.settle();
  if (state == State::powerless) drop_connections();
  here.descriptors.close_all(*process_);
  enter(state);
  for (const detail::WakeTicket ticket : std::exchange(awaiting_end, {})) detail::wake(ticket);
}

void Machine::drop_connections() {
  for (const auto& connection : connections_of(host)) connection->vanish();
  host.time_waits.clear();
}

void Machine::kill() {
  ++epoch_;
  end_process(State::killed);
}

void Machine::cut_power() {
  ++epoch_;
  if (state_ == State::retired || !has_power()) return;
  end_process(State::powerless);
  drop_connections();  // Those of an earlier process too.
  disk.lose_power();
  enter(State::powerless);
  Links::unsettle();
}

void Machine::retire() {
  end_process(State::retired);
  enter(State::retired);
  entry_ = nullptr;
}

void Machine::pause() {
  if (is_up()) ++epoch_;
  if (state_ != State::running) return;
  world().dispatcher.halt(*process_);
  enter(State::paused);
}

void Machine::resume() {
  if (state_ != State::paused) return;
  world().dispatcher.release(*process_);
  enter(State::running);
  for (const int number : std::exchange(held_signals_, {})) signal(number);
}

void Machine::signal(int number) {
  if (!is_up()) return;
  if (number == SIGCONT) resume();
  if (state_ == State::paused && number != SIGKILL) return held_signals_.push_back(number);
  if (!is_up() || world().descriptors.deliver_signal(*process_, number)) return;
  if (number == SIGCONT || number == SIGCHLD || number == SIGURG || number == SIGWINCH) return;
  if (index == 0) detail::trap(fmt::format("signal {} would end or stop the test itself", number));
  number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU ? pause()
                                                                                   : kill();
}

void Machine::set_drift(int parts_per_million) {
  clock.set_drift(world().timeline.now(), parts_per_million);
  if (!is_up()) return;
  // Each sleeper works out again when to get up.
  for (const Thread* thread : process_->threads) {
    if (thread->port != nullptr) thread->port->wake();
  }
}

void Machine::reset_connections() const {
  for (const auto& connection : connections_of(host)) connection->sever();
}

}  // namespace weft::sim
