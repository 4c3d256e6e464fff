#include "weft/runtime/isolate/handle.h"

namespace weft {

using namespace detail;

IsolateId self() { return IsolateId(IsolateId::Bits{Turn::current_id(this_thread())}); }

IsolateId sender() {
  return self() ? IsolateId(IsolateId::Bits{Turn::current("sender()", {}).sender}) : IsolateId();
}

}  // namespace weft
