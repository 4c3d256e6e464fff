#pragma once

#include <exception>
#include <optional>

#include "weft/runtime/fiber/launcher.h"
#include "weft/runtime/platform/spin.h"

namespace weft {

// Fibers that end before their group does, so they may refer to whatever outlives it. The first
// one to throw cancels the rest. Any fiber may spawn into a group or cancel it; one at a time
// joins it.
class TaskGroup {
  // A child's link to the group. It is the last part of the child to be destroyed.
  struct Member {
    explicit Member(TaskGroup& owner) : group(owner) {}
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;
    ~Member() {
      if (fiber != nullptr) group.remove(*this);
    }

    TaskGroup& group;
    detail::FiberRecord* fiber = nullptr;
    Member* next = nullptr;
    Member* previous = nullptr;
  };

  template <class C>
  struct Child {
    using Value = void;

    void operator()() try { static_cast<void>(closure()); } catch (...) {
      member.group.fail(detail::Thrown::from_current());
    }

    Member member;
    C closure;
  };

  struct Start {
    explicit Start(TaskGroup& owner) : group(owner) {}

    template <class Build>
    void start(const FiberOptions* options, Site site, Build build) const {
      using namespace detail;
      step(Action::spawn, nullptr, site);
      Member* member = nullptr;
      const Result<FiberRecord*> fiber = create_fiber(
          FiberScheduler::of(this_thread(), site), options, Enrolment::without_handle, site,
          [&] { return Child<std::invoke_result_t<Build>>{Member(group), build()}; },
          [&](auto& child) { member = &child.member; });
      group.add(member, fiber);
    }

    TaskGroup& group;
  };

 public:
  TaskGroup() { detail::announce_object(this, "TaskGroup"); }
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;

  // Waits for the children, after cancelling them if an exception is leaving the scope. A failure
  // that join() has not thrown is reported.
  ~TaskGroup();

  // Called like weft::spawn, but returns nothing: if the child cannot be made, the group fails with
  // a std::system_error.
  detail::Launcher<Start> spawn{*this};

  // Waits for every child, and rethrows the first failure. If the caller is cancelled, so are the
  // children, and it still waits.
  void join(Site site = Site::current());

  // Cancels the children, and all that are spawned later. If one then throws by calling value()
  // on a cancelled result, that is no failure.
  void cancel(Site site = Site::current());

 private:
  void add(Member* member, Result<detail::FiberRecord*> fiber);
  void remove(Member& member);
  void fail(const detail::Thrown& thrown);
  void cancel_children();
  void wait(Site site);

  // Taken outside any section, so that children can be cancelled under it.
  detail::SpinLock lock_;
  detail::List<Member> children_;
  detail::WakeTicket joiner_;
  std::optional<detail::Thrown> failure_;
  bool cancelled_ = false;
  bool has_joiner_ = false;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

}  // namespace weft
