#include "weft/runtime/isolate/handle.h"

namespace weft {

IsolateId self() {
  const detail::Shard* shard = detail::this_thread().shard;
  return shard != nullptr ? IsolateId(IsolateId::Bits{shard->current_id()}) : IsolateId();
}

IsolateId sender() {
  return self() ? IsolateId(IsolateId::Bits{detail::this_thread().shard->turn->sender})
                : IsolateId();
}

}  // namespace weft
