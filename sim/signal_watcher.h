#pragma once

#include <algorithm>
#include <vector>

#include "weft/sim/device.h"

namespace weft::sim {

class SignalWatcher final : public Device {
 public:
  explicit SignalWatcher(detail::SignalSet signals) : signals_(signals) {}

  bool take_signal(int number) override {
    if ((signals_ & detail::signal_bit(number)) == 0) return false;
    if (!std::ranges::contains(pending_, number)) pending_.push_back(number);
    make_progress();
    return true;
  }

  Result<> shutdown(detail::Shut /*how*/) override {
    is_shut_ = true;
    make_progress();
    return {};
  }

 private:
  Progress attempt(Operation& /*operation*/) override {
    if (pending_.empty()) return is_shut_ ? Progress(0) : std::nullopt;
    const int number = pending_.front();
    pending_.erase(pending_.begin());
    return number;
  }

  detail::SignalSet signals_;
  std::vector<int> pending_;
  bool is_shut_ = false;
};

}  // namespace weft::sim
