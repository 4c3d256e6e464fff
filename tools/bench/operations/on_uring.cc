#include "weft/tools/bench/operations/backend.h"

void bench::run_program(const std::function<void()>& program) { program(); }
