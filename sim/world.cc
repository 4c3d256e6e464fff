#include "weft/sim/world.h"

#include <bit>
#include <cstring>

#include "weft/runtime/fiber/record_pool.h"
#include "weft/runtime/platform/log.h"
#include "weft/runtime/platform/trap.h"
#include "weft/sim/port.h"
#include "weft/sim/random.h"

namespace weft::sim {
namespace {

using detail::Action;

// A task that only loads for so long is spinning.
constexpr unsigned kLoadsOfASpin = 16;

constexpr Clock::duration kSampleEvery = std::chrono::microseconds(100);

// There is one OS thread, so plain memory will do. Returns the value found.
std::uint64_t perform(const detail::Access& access) {
  std::uint64_t found = 0;
  std::memcpy(&found, access.object, access.size);
  std::uint64_t value = access.operand;
  switch (access.action) {
    case Action::load:
      return found;
    case Action::compare_exchange:
      if (found != access.expected) return found;
      break;
    case Action::fetch_add:
      value += found;
      break;
    case Action::fetch_and:
      value &= found;
      break;
    case Action::fetch_or:
      value |= found;
      break;
    default:
      break;
  }
  std::memcpy(access.object, &value, access.size);
  return found;
}

}  // namespace

World& world() {
  static auto* const instance = new World;
  return *instance;
}

std::uint32_t Dice::draw(Stream stream, std::size_t bound) {
  return world().dispatcher.draw({id, draws++, stream}, std::min<std::size_t>(bound, UINT32_MAX));
}

Leftovers simulate(const Setup& setup, const std::function<void()>& program) {
  return world().run(setup, program);
}

Leftovers World::run(const Setup& setup, const std::function<void()>& program) {
  if (setup_ != nullptr) detail::trap("simulated runs do not nest");
  const bool is_fine = setup.grain == Grain::internals;
  if (std::exchange(last_grain_, setup.grain) == Grain::internals || is_fine) {
    detail::forget_record_history();
  }
  loads_in_a_row_ = 0;
  departures_traced_ = 0;
  last_sample_ = {};
  timeline.reset();
  tracer_.reset();
  saboteur.reset(setup.faults);
  entropy_.reset();
  abandoned_threads_ = 0;
  is_used_ = !setup.faults.empty();
  if (machines.empty()) add_machine({.name = "test"}, nullptr);
  processes_.clear();
  Process& own = processes_.add();
  machines[0]->adopt(own);
  dispatcher.begin(setup, own);

  setup_ = &setup;
  detail::hooks = {.observer = this,
                   .internal_observer = is_fine ? static_cast<Observer*>(this) : nullptr,
                   .director = is_fine ? nullptr : &dispatcher};
  const std::unique_ptr<World, void (*)(World*)> end_of_run(this, [](World* self) {
    detail::hooks = {};
    self->setup_ = nullptr;
  });
  program();
  own.destroy_locals();
  const std::size_t open_descriptors = own.descriptors.size();
  if (is_used_) clear_away();
  dispatcher.end();
  return {open_descriptors, abandoned_threads_};
}

void World::clear_away() {
  saboteur.reset({});
  for (std::size_t i = 1; i < machines.size(); ++i) machines[i]->retire();
  timeline.drop_appointments();
  links.reset();
  descriptors.reset();
  machines.clear();
  machines_by_name_.clear();
  for (std::size_t i = 0; i < processes_.size(); ++i) {
    processes_[i].descriptors.clear();
    processes_[i].locals.clear();
  }
  if (abandoned_threads_ != 0) detail::reclaim_abandoned_fibers();
}

Machine& World::use_machine() {
  setup();
  is_used_ = true;
  return *process().machine;
}

Machine& World::add_machine(NodeOptions options, std::function<void()> entry) {
  Machine& machine = *machines.emplace_back(
      std::make_unique<Machine>(machines.size(), std::move(options), std::move(entry)));
  machines_by_name_[fold_case(machine.options.name)] = &machine;
  return machine;
}

Machine* World::find_machine(std::string_view name) const {
  const auto found = machines_by_name_.find(fold_case(name));
  return found != machines_by_name_.end() ? found->second : nullptr;
}

Process& World::add_process(std::uint64_t id) {
  Process& added = processes_.add();
  dispatcher.enrol(added, id);
  return added;
}

// One choice seeds them all, and each task has a sequence of its own.
void World::fill_randomly(std::span<std::byte> bytes) {
  if (!entropy_) entropy_ = Dice{hash_text("entropy") >> 32U}.roll(UINT32_MAX);
  Actor& actor = dispatcher.acting();
  Random random(combine(combine(*entropy_, actor.id), actor.randoms++));
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random.next());
}

bool World::injects(detail::Injection fault) {
  const Fault kind =
      fault == detail::Injection::no_memory ? Fault::no_memory : Fault::isolate_crash;
  if (!saboteur.is_armed(kind)) [[likely]] {
    return false;
  }
  // Only a task is refused, so that a runtime can always start.
  Actor& actor = dispatcher.acting();
  return !is_aside() && &actor != dispatcher.current().self &&
         saboteur.strike(*process().machine, actor.dice, kind).has_value();
}

const Setup& World::setup() const {
  if (setup_ == nullptr) {
    detail::trap("this binary has the simulated backend, which works only inside a property");
  }
  return *setup_;
}

Clock::time_point World::read_clock() {
  if (setup_ == nullptr || !is_aside()) {
    // Reading it takes time, so that a loop that only watches the clock ends.
    timeline.pass(std::chrono::nanoseconds(20));
    if (setup_ == nullptr) return timeline.now();
    sample_slices();
  }
  return process().machine->clock.read(timeline.now());
}

// Like a profiler, it charges each stretch of time to whoever is running at its end.
[[gnu::always_inline]] inline void World::sample_slices() {
  if (timeline.now() - last_sample_ < kSampleEvery) [[likely]] {
    return;
  }
  const Thread& thread = dispatcher.current();

  const detail::ThreadState& state = *thread.state;
  if (state.fiber == nullptr && state.activation == nullptr) return;
  begin_aside();
  // A report runs the user's sink, which must not find the runtime half way through something.
  if (!state.gate->is_in_use()) {
    last_sample_ = timeline.now();
    thread.port->charge(kSampleEvery);
  }
  end_aside();
}

// Not while the runtime holds something for user code that it calls.
[[gnu::always_inline]] inline bool World::may_switch() const {
  return dispatcher.current().state->gate != &detail::Gate::tripwire;
}

[[gnu::always_inline]] inline void World::count(Action action) {
  std::uint64_t& digest = setup_->record.digest;
  const std::uint64_t event = dispatcher.acting().id << 8U | static_cast<std::uint8_t>(action);
  digest =
      (std::rotl(digest, 29) ^ event) * kGoldenRatio + timeline.now().time_since_epoch().count();
}

void World::step(Action action, const void* object, Site site, const detail::Payload* payload) {
  if (is_aside()) [[unlikely]] {
    return;
  }
  sample_slices();
  if (may_switch()) [[likely]] {
    // A condition variable's wait unlocks after it has joined the queue.
    if (action != Action::unlock) ++dispatcher.current().running->calls;
    saboteur.at_step();
    dispatcher.schedule_point();
  }
  loads_in_a_row_ = 0;
  if (action == Action::yield) dispatcher.give_way();
  count(action);
  // A spawn is traced once its child has a name.
  if (setup_->is_traced && action != Action::spawn) [[unlikely]] {
    emit(tracer_.describe(action, object, payload), site);
  }
}

void World::pass_turn() {
  if (!is_aside() && may_switch()) dispatcher.schedule_point();
}

void World::tell(std::string what, Site site) {
  count(Action::fault);
  if (setup_->is_traced) emit(std::move(what), site, false, site.line() == 0 ? "world" : "");
}

std::uint64_t World::access(const detail::Access& access) {
  if (is_aside() && access.action != Action::spin) [[unlikely]] {
    return access.size != 0 ? perform(access) : 0;
  }
  if (!access.is_internal) sample_slices();
  loads_in_a_row_ = access.action == Action::load ? loads_in_a_row_ + 1 : 0;
  if (access.action == Action::spin || loads_in_a_row_ == kLoadsOfASpin) {
    loads_in_a_row_ = 0;
    timeline.pass(std::chrono::microseconds(1));
    dispatcher.give_way();
  }
  if (may_switch() || access.action == Action::spin) dispatcher.schedule_point();
  const std::uint64_t found = access.size != 0 ? perform(access) : 0;
  count(access.action);
  if (setup_->is_traced) [[unlikely]] {
    emit(tracer_.describe(access, found), access.site, access.is_internal);
  }
  return found;
}

void World::note(Action action, const void* object, Site site, const detail::Payload* payload) {
  ++dispatcher.current().running->calls;
  count(action);
  if (setup_->is_traced) [[unlikely]] {
    emit(tracer_.describe(action, object, payload), site);
  }
}

void World::task_created(detail::Task& task, detail::TaskName name, Site site) {
  const Actor& actor = dispatcher.add_actor();
  task.tag = actor.index;
  if (!setup_->is_traced) [[likely]] {
    return;
  }
  tracer_.name_task(actor, task, name);
  // A process's first task is no part of the story.
  if (&dispatcher.acting() != process().threads[0]->self || name.given != "main") {
    emit(tracer_.describe(Action::spawn, &task, nullptr), site);
  }
}

void World::object_created(const void* object, const char* kind) {
  if (setup_->is_traced) [[unlikely]] {
    tracer_.name_object(object, kind);
  }
}

void World::enqueued(void* queue, detail::Waiter& waiter) {
  if (process().machine->index == 0 || !waiter.ticket) return;
  process().waiters.add(dispatcher.acting(), *static_cast<QueuedWaiters::Queue*>(queue), waiter);
}

std::string World::name_of(const void* object) {
  return setup_->lends_names ? tracer_.name_of(object) : std::string();
}

void World::report(detail::Mishap mishap, std::string_view message, Site site) {
  using detail::Mishap;
  if (mishap == Mishap::false_claim) {
    return setup_->listener.on_failure(FailureKind::assertion,
                                       "not always: " + std::string(message), site);
  }
  FailureKind kind = FailureKind::exception;
  if (mishap == Mishap::trap) kind = FailureKind::trap;
  if (mishap == Mishap::thrown_in_shutdown) kind = FailureKind::exception_in_shutdown;
  setup_->listener.on_failure(kind, message, site);
}

std::size_t World::choose(std::size_t count) {
  Actor& actor = dispatcher.acting();
  return dispatcher.draw({actor.id, actor.selects++, Stream::select}, count);
}

void World::stamp(LogLine& line, bool with_traced_name) {
  line.node = process().machine->options.name;
  line.time = std::chrono::system_clock::time_point(timeline.now().time_since_epoch());
  if (with_traced_name && setup_->is_traced)
    line.task = tracer_.name_on_its_node(dispatcher.acting());
}

void World::emit(std::string what, Site site, bool is_internal, std::string_view actor) {
  const Record& record = setup_->record;
  setup_->listener.on_event(
      {.step = record.steps,
       .time = timeline.now(),
       .digest = record.digest,
       .actor = actor.empty() ? tracer_.name_of(dispatcher.acting()) : std::string(actor),
       .what = std::move(what),
       .site = site,
       .is_internal = is_internal,
       .departs =
           std::exchange(departures_traced_, record.departure_count) != record.departure_count});
}

}  // namespace weft::sim
