#pragma once

#include "weft/props/suites/program.h"

namespace weft::suites {

// Runs a program on a runtime of its own, and checks it against the ledgers.
void perform(const Program& program);

}  // namespace weft::suites
