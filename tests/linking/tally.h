#pragma once

namespace tally {

// Two fibers each add 1. Without the lock, one can undo the other.
int count_to_two(bool locks);

}  // namespace tally
