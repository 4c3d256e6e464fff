// Where fiber records come from. Their addresses stay valid for ever, so a stale waker is harmless,
// and the same memory is the list of all fibers, at no cost to a spawn.
#pragma once

#include <vector>

#include "weft/runtime/fiber/record.h"

namespace weft::detail {

extern constinit Depot spare_records;

// Outside any section. Null if there is no memory.
[[gnu::cold]] FiberRecord* add_records(ThreadCaches& caches);

[[gnu::always_inline]] inline FiberRecord* take_record(ThreadCaches& caches) {
  Recyclable* spare = caches.fibers.take(spare_records);
  return spare != nullptr ? static_cast<FiberRecord*>(spare) : add_records(caches);
}

[[gnu::always_inline]] inline void give_back(ThreadCaches& caches, FiberRecord& record) {
  caches.fibers.put(record, spare_records);
}

// The records of the fibers that `scheduler` had a moment ago, in no order.
std::vector<FiberRecord*> records_of(const Scheduler& scheduler);

// The live fiber whose stack is the first above `address`, or null. Safe in a signal handler.
const FiberRecord* fiber_above(const void* address);

// Takes back the records and stacks of fibers that will never run again, without unwinding them. No
// runtime may be left that could run.
void reclaim_abandoned_fibers();

// Makes all records alike, so that a simulated run does not depend on those before it. No runtime
// may be running.
void forget_record_history();

}  // namespace weft::detail
