// The simulated world, as the runtime sees it through the seam.
#pragma once

#include "weft/runtime/platform/backend.h"
#include "weft/runtime/platform/observer.h"
#include "weft/sim/dispatcher.h"
#include "weft/sim/network.h"
#include "weft/sim/node.h"
#include "weft/sim/tracer.h"

namespace weft::sim {

// There is one, which every run reuses.
class World final : private detail::Observer {
 public:
  std::size_t run(const Setup& setup, const std::function<void()>& program);

  // Traps outside a run.
  const Setup& setup() const;

  Clock::time_point read_clock();

  Timeline timeline;
  Dispatcher dispatcher{timeline};
  Network network{dispatcher, timeline};

 private:
  void step(detail::Action action, const void* object, Site site,
            const detail::Payload* payload) override;
  std::uint64_t access(const detail::Access& access) override;
  void note(detail::Action action, const void* object, Site site,
            const detail::Payload* payload) override;
  void task_created(detail::Task& task, detail::TaskName name, Site site) override;
  void object_created(const void* object, const char* kind) override;
  std::string name_of(const void* object) override;
  void report(detail::Fault fault, std::string_view message, Site site) override;

  std::size_t choose(std::size_t count) override;
  detail::NodeCell& node_cell(const void* variable) override { return node_.cell(variable); }
  void begin_aside() override { ++dispatcher.current().asides; }
  void end_aside() override { --dispatcher.current().asides; }
  void stamp(LogLine& line, bool with_traced_name) override;

  bool is_aside() const { return dispatcher.current().asides != 0; }
  bool may_switch() const;
  void sample_slices();
  void count(detail::Action action);
  void emit(std::string what, Site site, bool is_internal = false);

  const Setup* setup_ = nullptr;
  Grain last_grain_ = Grain::operations;
  unsigned loads_in_a_row_ = 0;
  std::size_t departures_traced_ = 0;
  Clock::time_point last_sample_;
  Tracer tracer_;
  Node node_;
};

World& world();

}  // namespace weft::sim
