// Tells rapidcheck how to make and print a Transfer.
#pragma once

#include <ostream>

#include "weft/examples/bank/bank.h"
#include "weft/props/rapidcheck.h"

namespace bank {

inline std::ostream& operator<<(std::ostream& out, const Transfer& transfer) {
  return out << transfer.amount << " from account " << transfer.from;
}

}  // namespace bank

template <>
struct rc::Arbitrary<bank::Transfer> {
  static Gen<bank::Transfer> arbitrary() {
    return gen::construct<bank::Transfer>(gen::element(0, 1), gen::element(20, 40, 60, 80, 100));
  }
};
