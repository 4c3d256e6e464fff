// Where the argument is a count, the time is for each one of them.
#include <cstdlib>
#include <vector>

#include "weft/runtime/context.h"
#include "weft/tools/bench/operations/backend.h"

namespace {

using namespace weft;

// From 8 to 256 bytes, in no pattern.
std::size_t size_of(long index) { return 8 + (index * 0x9e3779b9U >> 16U) % 249; }

void use(void* memory) {
  *static_cast<char*>(memory) = 0;
  benchmark::DoNotOptimize(memory);
}

#define COUNTS ->RangeMultiplier(10)->Range(1, 100'000)

PROGRAM_BENCHMARK(MallocAndFree, COUNTS) {
  std::vector<void*> blocks(state.range());
  while (state.KeepRunningBatch(state.range())) {
    for (long i = 0; i < std::ssize(blocks); ++i) use(blocks[i] = std::malloc(size_of(i)));
    for (void* block : blocks) std::free(block);
  }
}

template <class Fill>
void fill_contexts(benchmark::State& state, const ContextOptions& options, Fill fill) {
  for (const long count = state.range(); state.KeepRunningBatch(count);) {
    const OpenContext context = Context::open(options).value();
    for (long i = 0; i < count; ++i) fill(*context, i);
  }
}

PROGRAM_BENCHMARK(ContextAllocateAndClose, COUNTS) {
  fill_contexts(state, {}, [](Context& context, long i) { use(context.allocate(size_of(i))); });
}

PROGRAM_BENCHMARK(ContextAllocateUnderALimitAndClose, ->Arg(1000)) {
  fill_contexts(state, {.name = "request", .limit = 1'000'000},
                [](Context& context, long i) { use(context.try_allocate(size_of(i))->data()); });
}

PROGRAM_BENCHMARK(ContextMakeAndDestroy, ->Arg(1000)) {
  fill_contexts(state, {}, [](Context& context, long) { use(*context.make<std::vector<int>>()); });
}

PROGRAM_BENCHMARK(InternANewValue, ->Arg(10)->Arg(1000)->Arg(100'000)) {
  fill_contexts(state, {}, [](Context& context, long i) { intern(context, i).value(); });
}

PROGRAM_BENCHMARK(InternKnownText) {
  const OpenContext context = Context::open().value();
  REPEAT(intern(context, "content-length"));
}

PROGRAM_BENCHMARK(ArrayPushBack, ->Arg(10)->Arg(100'000)) {
  Array<long> array;
  fill_contexts(state, {}, [&](Context& context, long i) {
    if (i == 0) array = Array<long>::make(context).value();
    array.push_back(i).value();
  });
}

PROGRAM_BENCHMARK(MapSetAndFind, ->Arg(10)->Arg(100'000)) {
  Map<long, long> map;
  fill_contexts(state, {}, [&](Context& context, long i) {
    if (i == 0) map = Map<long, long>::make(context).value();
    map.set(i, i).value();
    use(map.find(i / 2));
  });
}

PROGRAM_BENCHMARK(BuildAndExportStrings, ->Arg(1)->Arg(1000)->Arg(10'000)->Arg(100'000)) {
  while (state.KeepRunningBatch(state.range())) {
    const OpenContext parent = Context::open().value();
    const OpenContext child = Context::open().value();
    const auto array = Array<std::string_view>::make(child).value();
    for (long i = 0; i < state.range(); ++i) array.push_back(*child->copy("some text")).value();
    export_value(child, array).value();
  }
}

PROGRAM_BENCHMARK(SealAndExportAString) {
  const auto hand_over = [] {
    OpenContext worker = Context::open().value();
    const std::string_view text = worker->copy("some text").value();
    SealedContext sealed = worker.seal().value();
    const OpenContext receiver = Context::open().value();
    return export_value(sealed, text);
  };
  REPEAT(hand_over());
}

PROGRAM_BENCHMARK(LeaseASlot) {
  const OpenContext context = Context::open().value();
  REPEAT(lease<long>(context));
}

PROGRAM_BENCHMARK(RecordAndTakeAnError) {
  const OpenContext context = Context::open().value();
  REPEAT((context->record({Error::closed, "closed"}).value(), context->take_errors()));
}

}  // namespace
