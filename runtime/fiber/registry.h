// Where fiber records come from. They are never freed, so the same memory is the list of all
// fibers, at no cost to a spawn.
#pragma once

#include <string>
#include <vector>

#include "weft/runtime/fiber/record.h"

namespace weft::detail {

extern constinit Depot spare_records;

// Null if there is no memory.
[[gnu::cold]] FiberRecord* add_records(ThreadCaches& caches);

[[gnu::always_inline]] inline FiberRecord* take_record(ThreadCaches& caches) {
  Recyclable* spare = caches.fibers.take(spare_records);
  return spare != nullptr ? static_cast<FiberRecord*>(spare) : add_records(caches);
}

[[gnu::always_inline]] inline void give_back(ThreadCaches& caches, FiberRecord& record) {
  caches.fibers.put(record, spare_records);
}

// The fibers that have not ended, by creator and then age. None of them may be running.
std::vector<FiberRecord*> fibers_of(const Scheduler& scheduler);

// One line for each of them that has been scheduled: what it waits for, and where.
std::string describe_fibers(const Scheduler& scheduler);

bool any_is_runnable(const Scheduler& scheduler);

// Makes all records alike, so that a simulated run does not depend on those before it. No runtime
// may be running.
void forget_record_history();

}  // namespace weft::detail
