#include <fmt/core.h>

#include "weft/sim/simulation.h"
#include "weft/tools/bench/operations/backend.h"

namespace bench {
namespace {

using namespace weft;

// Every step is still offered as a choice.
class DefaultSchedule final : public sim::Chooser, public sim::Listener {
 public:
  sim::Candidate* pick(const sim::Decision& decision) override { return decision.usual; }
  std::uint32_t draw(sim::ChoiceKey /*key*/, std::uint32_t /*bound*/) override { return 0; }
  void on_event(const sim::Event& /*event*/) override {}
  void on_failure(sim::FailureKind /*kind*/, std::string_view message, Site /*site*/) override {
    fmt::print(stderr, "{}\n", message);
    std::abort();
  }
};

}  // namespace

void run_program(const std::function<void()>& program) {
  DefaultSchedule schedule;
  sim::Record record{};
  sim::simulate({schedule, schedule, record, Grain::operations, UINT64_MAX}, program);
}

}  // namespace bench
