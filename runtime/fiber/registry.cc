#include "weft/runtime/fiber/registry.h"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <ranges>

namespace weft::detail {
namespace {

struct Block {
  std::array<FiberRecord, Recycler::kBatchSize> records;
  Block* older;
};

constinit std::mutex blocks_mutex;
constinit Block* newest_block = nullptr;

template <class Visit>
void for_each_record(Visit visit) {
  const std::lock_guard lock(blocks_mutex);
  for (Block* block = newest_block; block != nullptr; block = block->older) {
    std::ranges::for_each(block->records, visit);
  }
}

// Whether it is live, and whether it is parked. Outside threads may be waking it.
std::pair<bool, bool> look_at(FiberRecord& fiber) {
  const auto read = [&] {
    return std::pair(fiber.state == FiberRecord::State::live,
                     fiber.park.phase() == ParkState::Phase::parked);
  };
  // The simulator asks at any moment, with every thread at a standstill.
  if (hooks.observer != nullptr) return read();
  const Section section;
  const Hold hold(section.thread(), fiber.bias);
  return read();
}

}  // namespace

constinit Depot spare_records;

std::string FiberRecord::name() const {
  if (hooks.observer != nullptr) {
    if (std::string traced = hooks.observer->name_of(static_cast<const Task*>(this));
        !traced.empty()) {
      return traced;
    }
  }
  if (!frame->given_name.empty()) return std::string(frame->given_name);
  const std::string creator =
      frame->creator == kAnyWorker ? "" : std::to_string(frame->creator) + '.';
  return "fiber#" + creator + std::to_string(frame->serial);
}

FiberRecord* add_records(ThreadCaches& caches) {
  auto* block = new (std::nothrow) Block;
  if (block == nullptr) return nullptr;
  {
    const std::lock_guard lock(blocks_mutex);
    block->older = std::exchange(newest_block, block);
  }
  for (std::size_t i = block->records.size() - 1; i > 0; --i) give_back(caches, block->records[i]);
  return block->records.data();
}

std::vector<FiberRecord*> fibers_of(const Scheduler& scheduler) {
  std::vector<FiberRecord*> fibers;
  for_each_record([&](FiberRecord& record) {
    if (record.scheduler.load(std::memory_order_acquire) == &scheduler) fibers.push_back(&record);
  });
  // kAnyWorker wraps round, so that fibers made from outside come first.
  std::ranges::sort(fibers, {}, [](const FiberRecord* fiber) {
    return std::pair(static_cast<std::uint16_t>(fiber->frame->creator + 1), fiber->frame->serial);
  });
  return fibers;
}

std::string describe_fibers(const Scheduler& scheduler) {
  constexpr std::size_t kMostLines = 20;
  std::string lines;
  std::size_t count = 0;
  for (FiberRecord* fiber : fibers_of(scheduler)) {
    const auto [is_live, is_parked] = look_at(*fiber);
    if (!is_live || ++count > kMostLines) continue;
    const WaitReason& wait = fiber->frame->wait;
    const std::string site = describe(is_parked ? wait.site : fiber->frame->site);
    lines += "\n  " + fiber->name() +
             (is_parked ? " waits " + wait.describe(wait.object) : " keeps running");
    if (!site.empty()) lines += "  " + site;
  }
  if (count > kMostLines) lines += "\n  and " + std::to_string(count - kMostLines) + " more";
  return lines;
}

bool any_is_runnable(const Scheduler& scheduler) {
  return std::ranges::any_of(fibers_of(scheduler), [](FiberRecord* fiber) {
    const auto [is_live, is_parked] = look_at(*fiber);
    return is_live && !is_parked;
  });
}

void forget_record_history() {
  for_each_record([](FiberRecord& record) { std::construct_at(&record.bias); });
}

}  // namespace weft::detail
