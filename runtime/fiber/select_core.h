// The part of select that does not depend on its types.
//
// Only one channel can be held at a time, so a select first tries each case, and then leaves a
// waiter in each. Whoever would serve one must win the select's claim. If a channel turns out to be
// ready meanwhile, the select claims itself, withdraws and starts again.
#pragma once

#include <span>

#include "weft/runtime/fiber/channel_core.h"

namespace weft::detail {

struct CaseCore {
  // It leaves the waiter alone: zeroing that would double the time of a select that is ready.
  explicit CaseCore(Site call, Deadline end = {}) : deadline(end), site(call) {}

  // Makes the transfer if it can without waiting. Null for a deadline.
  ChannelCore::Attempt (*attempt)(CaseCore&, ThreadState&) = nullptr;
  ChannelCore* channel = nullptr;
  List<Waiter>* queue = nullptr;
  void* data = nullptr;  // As a Waiter has it.
  Deadline deadline;
  Site site;

  bool is_closed = false;  // Once it has been chosen.
  CaseWaiter waiter;
};

// Waits for one case to happen, and returns its index. Fails with Error::cancelled.
Result<std::size_t> choose_case(std::span<CaseCore* const> cases, Site site);

}  // namespace weft::detail
