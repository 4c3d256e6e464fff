// Makes a workload of a function that is to run on a fiber.
#pragma once

#include "weft/runtime/fiber.h"
#include "weft/tools/bench/bench.h"

namespace bench {

// THREADS sets the workers.
inline auto on_fiber(Measurement (*workload)(long), weft::RuntimeOptions options = {}) {
  return [workload, options](Parameters parameters) mutable {
    options.workers = parameters.threads;
    Measurement measured{};
    weft::Runtime runtime(options);
    if (const auto ran = runtime.run([&] { measured = workload(parameters.n); }); !ran) {
      fail(ran.error().message);
    }
    return measured;
  };
}

}  // namespace bench
