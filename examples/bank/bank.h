// Two ways to move money. One has a race.
#pragma once

#include <array>

#include "weft/runtime/fiber.h"

namespace bank {

struct Transfer {
  int from;  // Account 0 or 1. The money goes to the other.
  int amount;
};

class Accounts {
 public:
  int balance(int account) {
    const weft::Lock lock(mutex_);
    return balances_[account];
  }

  // Checks, and then acts. Another teller can come in between.
  void racy_transfer(Transfer transfer) {
    mutex_.lock();
    const bool is_covered = balances_[transfer.from] >= transfer.amount;
    mutex_.unlock();
    if (!is_covered) return;
    mutex_.lock();
    move(transfer);
    mutex_.unlock();
  }

  void transfer(Transfer transfer) {
    const weft::Lock lock(mutex_);
    if (balances_[transfer.from] >= transfer.amount) move(transfer);
  }

 private:
  void move(Transfer transfer) {
    balances_[transfer.from] -= transfer.amount;
    balances_[1 - transfer.from] += transfer.amount;
  }

  weft::Mutex mutex_;
  std::array<int, 2> balances_ = {100, 100};
};

}  // namespace bank
