// The simulated world, as the runtime sees it through the seam.
#pragma once

#include "weft/runtime/platform/backend.h"
#include "weft/runtime/platform/observer.h"
#include "weft/sim/dispatcher.h"
#include "weft/sim/machine.h"
#include "weft/sim/network/links.h"
#include "weft/sim/saboteur.h"
#include "weft/sim/tracer.h"

namespace weft::sim {

// There is one, which every run reuses.
class World final : private detail::Observer {
 public:
  Leftovers run(const Setup& setup, const std::function<void()>& program);

  // Traps outside a run.
  const Setup& setup() const;

  // The caller's.
  Process& process() const { return static_cast<Process&>(*dispatcher.current().team); }
  Clock::time_point read_clock();
  void fill_randomly(std::span<std::byte> bytes);

  // The caller's, for one who may change it, or anything else that the next run must not see.
  Machine& use_machine();
  Machine& add_machine(NodeOptions options, std::function<void()> entry);
  Machine* find_machine(std::string_view name) const;
  Process& add_process(std::uint64_t id);
  void count_abandoned(std::size_t threads) { abandoned_threads_ += threads; }

  // Puts a fault, or its end, in the trace. Without a site it is the world's doing.
  void tell(std::string what, Site site = {});
  std::string traced_name_of(const void* object) const { return tracer_.name_of(object); }
  // A schedule point that is no event.
  void pass_turn();

  Timeline timeline;
  Memory memory;
  Dispatcher dispatcher{timeline, memory};
  Saboteur saboteur;
  Descriptors descriptors;
  Links links;
  std::vector<std::unique_ptr<Machine>> machines;

 private:
  void step(detail::Action action, const void* object, Site site,
            const detail::Payload* payload) override;
  std::uint64_t access(const detail::Access& access) override;
  void note(detail::Action action, const void* object, Site site,
            const detail::Payload* payload) override;
  void task_created(detail::Task& task, detail::TaskName name, Site site) override;
  void object_created(const void* object, const char* kind) override;
  void enqueued(void* queue, detail::Waiter& waiter) override;
  std::string name_of(const void* object) override;
  void report(detail::Mishap mishap, std::string_view message, Site site) override;

  std::size_t choose(std::size_t count) override;
  detail::NodeCell& node_cell(const void* variable) override {
    const detail::Unwatched unwatched;
    return process().locals[variable];
  }
  bool injects(detail::Injection fault) override;
  bool buggify(Site site) override {
    const detail::Unwatched unwatched;
    return !is_aside() && saboteur.buggify(site);
  }
  void sometimes(bool holds, std::string_view claim, Site site) override {
    const detail::Unwatched unwatched;
    setup_->listener.on_sometimes(holds, claim, site);
  }
  void begin_aside() override {
    const detail::Unwatched unwatched;
    ++dispatcher.current().asides;
  }
  void end_aside() override {
    const detail::Unwatched unwatched;
    --dispatcher.current().asides;
  }
  void stamp(LogLine& line, bool with_traced_name) override;

  bool is_aside() const { return dispatcher.current().asides != 0; }
  bool may_switch() const;
  void sample_slices();
  void count(detail::Action action, Site site);
  void follow_trail(detail::Action action, Site site);
  Candidate& announce_move(detail::Action action, const void* object, Site site);
  Exchange exchange(const detail::Access& access);
  enum class Origin : std::uint8_t { task, runtime, world };
  void emit(std::string what, Site site, Origin origin = Origin::task);
  void clear_away();

  const Setup* setup_ = nullptr;
  Grain last_grain_ = Grain::operations;
  unsigned loads_in_a_row_ = 0;
  std::size_t departures_traced_ = 0;
  Clock::time_point last_sample_;
  Tracer tracer_;
  Objects objects_;
  bool has_accessed_ = false;
  std::uint64_t events_traced_ = 0;
  Stock<Process> processes_;
  std::map<std::string, Machine*> machines_by_name_;
  std::optional<std::uint64_t> entropy_;
  std::size_t abandoned_threads_ = 0;
  bool is_used_ = false;
};

World& world();

}  // namespace weft::sim
