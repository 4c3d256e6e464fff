#include "weft/sim/world.h"

#include <algorithm>

#include "weft/runtime/fiber/record_pool.h"
#include "weft/runtime/platform/log.h"
#include "weft/runtime/platform/text.h"
#include "weft/runtime/platform/trap.h"
#include "weft/sim/port.h"
#include "weft/sim/random.h"

namespace weft::sim {

using detail::Action;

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
  departures_traced_ = events_traced_ = 0;
  objects_.reset();
  memory.reset();
  has_accessed_ = false;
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
  const detail::Unwatched unwatched;
  const std::size_t open_descriptors = own.descriptors.size();
  dispatcher.end();
  if (is_used_) clear_away();
  if (const Trail* trail = setup.trail;
      trail != nullptr && trail->is_followed && trail->followed != trail->digests.size()) {
    follow_trail(Action::end, {});
  }
  return {open_descriptors, abandoned_threads_, timeline.now().time_since_epoch()};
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
  const detail::Unwatched unwatched;
  setup();
  is_used_ = true;
  return *process().machine;
}

Machine& World::add_machine(NodeOptions options, std::function<void()> entry) {
  Machine& machine = *machines.emplace_back(
      std::make_unique<Machine>(machines.size(), std::move(options), std::move(entry)));
  machines_by_name_[detail::fold_case(machine.options.name)] = &machine;
  return machine;
}

Machine* World::find_machine(std::string_view name) const {
  const auto found = machines_by_name_.find(detail::fold_case(name));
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
  const detail::Unwatched unwatched;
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

void World::task_created(detail::Task& task, detail::TaskName name, Site site) {
  const detail::Unwatched unwatched;
  Actor& actor = dispatcher.add_actor();
  task.tag = actor.index;
  if (dispatcher.is_watched()) {
    actor.kind = scramble(site.line()) >> 16U | 2U;
    objects_.add(&task, dispatcher.acting());
  }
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
  const detail::Unwatched unwatched;
  if (dispatcher.is_watched() || memory.is_on()) {
    kind == nullptr || is_aside() ? objects_.forget(object)
                                  : objects_.add(object, dispatcher.acting());
  }
  if (setup_->is_traced && kind != nullptr) [[unlikely]] {
    tracer_.name_object(object, kind);
  }
}

void World::enqueued(void* queue, detail::Waiter& waiter) {
  const detail::Unwatched unwatched;
  if (process().machine->index == 0 || !waiter.ticket) return;
  process().waiters.add(dispatcher.acting(), *static_cast<QueuedWaiters::Queue*>(queue), waiter);
}

std::string World::name_of(const void* object) {
  const detail::Unwatched unwatched;
  return setup_->lends_names ? tracer_.name_of(object) : std::string();
}

void World::report(detail::Mishap mishap, std::string_view message, Site site) {
  const detail::Unwatched unwatched;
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
  const detail::Unwatched unwatched;
  Actor& actor = dispatcher.acting();
  return dispatcher.draw({actor.id, actor.selects++, Stream::select}, count);
}

void World::stamp(LogLine& line, bool with_traced_name) {
  const detail::Unwatched unwatched;
  line.node = process().machine->options.name;
  line.time = std::chrono::system_clock::time_point(timeline.now().time_since_epoch());
  if (with_traced_name && setup_->is_traced)
    line.task = tracer_.name_on_its_node(dispatcher.acting());
}

void World::emit(std::string what, Site site, Origin origin) {
  const Record& record = setup_->record;
  const auto fresh = record.departures.first(record.departure_count)
                         .subspan(std::exchange(departures_traced_, record.departure_count));
  const bool is_the_worlds = origin == Origin::world && site.line() == 0;
  Actor& actor = dispatcher.acting();
  const std::uint64_t cause = is_the_worlds ? 0 : std::exchange(actor.cause, 0);
  timeline.cause = ++events_traced_;
  setup_->listener.on_event(
      {.step = record.steps,
       .time = timeline.now(),
       .digest = record.digest,
       .actor = is_the_worlds ? "world" : tracer_.name_of(actor),
       .what = std::move(what),
       .site = site,
       .is_internal = origin == Origin::runtime,
       .departs = std::ranges::any_of(
           fresh, [](const Departure& each) { return each.key.stream != Stream::model; }),
       .node = is_the_worlds ? std::string_view() : process().machine->options.name,
       .is_fault = origin == Origin::world,
       .cause = cause});
}

}  // namespace weft::sim
