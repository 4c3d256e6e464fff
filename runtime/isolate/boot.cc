#include "weft/runtime/isolate/boot.h"

namespace weft {
namespace {

std::expected<Isolates, Problem> boot(detail::FiberScheduler& scheduler, IsolateSpec spec) {
  auto shards = detail::Shards::boot(scheduler, std::move(spec));
  if (!shards) return std::unexpected(std::move(shards.error()));
  return Isolates(**shards);
}

}  // namespace

std::expected<Isolates, Problem> boot(Runtime& runtime, IsolateSpec spec) {
  return boot(scheduler_of(runtime), std::move(spec));
}

std::expected<Isolates, Problem> boot(IsolateSpec spec) {
  return boot(detail::FiberScheduler::of(detail::this_thread()), std::move(spec));
}

}  // namespace weft
