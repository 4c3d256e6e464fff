#include "weft/sim/timeline.h"

#include <utility>

namespace weft::sim {

void Timeline::after(Clock::duration delay, std::move_only_function<void()> action) {
  if (spare_.empty()) spare_.push_back(&appointments_.add());
  Appointment& appointment = *spare_.back();
  spare_.pop_back();
  appointment.timeline = this;
  appointment.action = std::move(action);
  appointment.timer = {.callback = call_of<&Appointment::keep>(appointment)};
  set(appointment.timer, now_ + delay);
}

void Timeline::Appointment::keep() {
  std::move_only_function<void()> due = std::exchange(action, nullptr);
  timeline->spare_.push_back(this);
  due();
}

void Timeline::drop_appointments() {
  for (std::size_t i = 0; i < appointments_.size(); ++i) {
    cancel(appointments_[i].timer);
    appointments_[i].action = nullptr;
  }
  appointments_.clear();
  spare_.clear();
}

}  // namespace weft::sim
