// The news of an isolate's or a fiber's end, on its way to those that monitor it.
#pragma once

#include <memory>

#include "weft/runtime/isolate/next.h"

namespace weft::detail {

// A crash that is reported when its last holder lets go, unless one of them has heard of it.
class Unheard {
 public:
  virtual ~Unheard() = default;
  virtual void hear() = 0;
};

struct Obituary {
  Ended hear() {
    if (crash) crash->hear();
    return std::move(ended);
  }

  Ended ended;
  std::shared_ptr<Unheard> crash;
};

}  // namespace weft::detail
