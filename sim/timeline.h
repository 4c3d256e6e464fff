#pragma once

#include <functional>
#include <memory>

#include "weft/runtime/scheduler/timer_queue.h"
#include "weft/sim/stock.h"

namespace weft::sim {

// A timer's call of a member function.
template <auto kMember, class Target>
detail::Callback call_of(Target& target) {
  return {[](void* self, std::uint64_t /*argument*/) { (static_cast<Target*>(self)->*kMember)(); },
          &target, 0};
}

// Virtual time, and what the world will do when: deliver a packet, or end a thread's sleep.
class Timeline {
 public:
  void reset() {
    now_ = {};
    cause = 0;
    next_ = Clock::time_point::max();
    std::construct_at(&events_);
  }

  Clock::time_point now() const { return now_; }
  bool is_empty() const { return events_.empty(); }
  // No event is earlier.
  Clock::time_point next() const { return next_; }

  // Events that come due wait for run_due().
  void pass(Clock::duration time) { now_ += time; }
  void skip_to_next() { now_ = std::max(now_, next_); }

  void set(detail::Timer& event, Clock::time_point time) {
    events_.cancel(event);
    event.callback.argument = cause;
    events_.arm(event, time);
    next_ = events_.next_deadline().time();
  }

  void cancel(detail::Timer& event) {
    events_.cancel(event);
    next_ = events_.next_deadline().time();
  }

  // For what is never called off.
  void after(Clock::duration delay, std::move_only_function<void()> action);
  void drop_appointments();

  bool has_due() const { return now_ >= next_; }
  void run_due() {
    while (const detail::Timer* event = events_.take_due(now_)) {
      cause = event->callback.argument;
      event->callback();
    }
    next_ = events_.next_deadline().time();
  }

  // In a traced run: how many events there had been when what is happening now was set off.
  std::uint64_t cause = 0;

 private:
  struct Appointment {
    void keep();

    Timeline* timeline;
    detail::Timer timer;
    std::move_only_function<void()> action;
  };

  Clock::time_point now_;
  Clock::time_point next_;
  detail::TimerQueue events_;
  Stock<Appointment> appointments_;
  std::vector<Appointment*> spare_;
};

}  // namespace weft::sim
