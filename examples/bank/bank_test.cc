#include "weft/examples/bank/transfers.h"
#include "weft/props/property.h"

namespace bank {

WEFT_PROPERTY(Bank, NeverOverdraws, (const std::vector<Transfer>& transfers)) {
  Accounts accounts;
  weft::TaskGroup tellers;
  for (const Transfer transfer : transfers) {
    tellers.spawn({.name = "teller"}, [&, transfer] { accounts.transfer(transfer); });
  }
  tellers.join();
  EXPECT_GE(accounts.balance(0), 0);
  EXPECT_GE(accounts.balance(1), 0);
}

}  // namespace bank
