#include "weft/props/suites/models/model.h"

#include <optional>

#include "weft/tests/support/backend_thread.h"

namespace weft::suites {
namespace {

class Performance {
 public:
  Performance(const Plot& plot, Model& model) : plot_(plot), model_(model) {}

  void run() {
    model_.begin(runtime_);
    EXPECT_OK(runtime_.spawn([this] { start_parties(); }));
    run_beside_upset();
    // The upset may have come after that run, and then it applies to the next.
    if (plot_.upset == Upset::stop) std::ignore = runtime_.run();
    if (plot_.upset == Upset::drain) {
      EXPECT_EQ(problem_of(runtime_.run()), "");
    } else if (plot_.upset != Upset::shutdown) {
      check_quiescence(runtime_.run());
    }
    is_ending_.add();
    EXPECT_EQ(problem_of(runtime_.shutdown()), "");
    for (const Tally& each : is_playing_) EXPECT_EQ(each, 0);
    model_.check_end();
  }

 private:
  void start_parties() {
    std::vector<Fiber<>> doomed;
    for (unsigned i = 0; i < plot_.parties.size(); ++i) {
      const Party& party = plot_.parties[i];
      const FiberOptions options{.worker = party.is_pinned ? std::optional(i % plot_.workers)
                                                           : std::nullopt};
      const Result<Fiber<>> fiber = spawn(options, [this, i] { play(i); });
      EXPECT_TRUE(fiber || is_ending_ != 0);
      if (fiber && party.is_cancelled) doomed.push_back(*fiber);
    }
    for (const Fiber<>& fiber : doomed) {
      yield();
      fiber.cancel();
    }
  }

  void play(std::size_t index) {
    const Party& party = plot_.parties[index];
    is_playing_.at(index).add();
    for (unsigned call = 0; call < party.calls; ++call) {
      calls_begun_.add();
      const Deadline deadline = party.patience != 0 ? Deadline(party.patience * 1us) : Deadline();
      model_.play({party, index, call, deadline, is_ending_});
      if (party.is_pinned) {
        EXPECT_EQ(worker_id(), index % plot_.workers);
      }
    }
    is_playing_.at(index).add(-1);
  }

  void run_beside_upset() {
    std::optional<BackendThread> outsider;
    Tally has_returned;
    if (plot_.upset != Upset::none) {
      outsider.emplace([&] {
        while (std::cmp_less(int{calls_begun_}, plot_.delay) && has_returned == 0) fence();
        if (plot_.upset != Upset::drain) return runtime_.stop();
        is_ending_.add();
        runtime_.drain(plot_.size * 10us);
      });
    }
    const RunResult result = runtime_.run();
    has_returned.add();
    outsider.reset();
    EXPECT_TRUE(result || result.error().code == Error::deadlock) << problem_of(result);
  }

  void check_quiescence(const RunResult& result) {
    Stuck stuck{};
    for (std::size_t i = 0; i < plot_.parties.size(); ++i) {
      if (is_playing_.at(i) == 0) continue;
      const Party& party = plot_.parties[i];
      ++stuck.at(party.role);
      EXPECT_EQ(party.patience, 0U) << "party " << i << " outlasted its deadline";
      EXPECT_FALSE(party.is_cancelled) << "party " << i << " missed its cancel";
    }
    EXPECT_EQ(result.has_value(), stuck == Stuck()) << problem_of(result);
    model_.check_stuck(stuck);
  }

  const Plot& plot_;
  Model& model_;
  Tally is_ending_;
  Tally calls_begun_;
  std::array<Tally, kMostParties> is_playing_;
  Runtime runtime_{{.workers = plot_.workers,
                    .shutdown_grace = 1h,
                    .blocking_threads = plot_.size + 1,
                    .longest_slice = 0s}};
};

}  // namespace

void Move::expect_excuse(std::error_code error) const {
  if (error == Error::timed_out) {
    EXPECT_GE(Clock::now(), deadline.time());
  } else {
    EXPECT_EQ(error, Error::cancelled);
    EXPECT_TRUE(party.is_cancelled || is_ending != 0) << "nobody cancelled it";
  }
}

std::vector<Mechanism>& all_mechanisms() {
  static std::vector<Mechanism> mechanisms;
  return mechanisms;
}

void perform(const Mechanism& mechanism, const Plot& plot) {
  const std::unique_ptr<Model> model = mechanism.make_model(plot);
  Performance(plot, *model).run();
}

}  // namespace weft::suites
