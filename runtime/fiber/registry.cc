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

}  // namespace

constinit Depot spare_records;

std::string FiberRecord::name() const {
  if (hooks.observer != nullptr) {
    if (std::string traced = hooks.observer->name_of(static_cast<const Task*>(this));
        !traced.empty())
      return traced;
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
    if (record.scheduler.load(std::memory_order_relaxed) == &scheduler) fibers.push_back(&record);
  });
  // kAnyWorker wraps round, so that fibers made from outside come first.
  std::ranges::sort(fibers, {}, [](const FiberRecord* fiber) {
    return std::pair(static_cast<std::uint16_t>(fiber->frame->creator + 1), fiber->frame->serial);
  });
  return fibers;
}

std::string describe_fibers(const Scheduler& scheduler) {
  constexpr std::size_t kMostLines = 20;
  std::vector<FiberRecord*> fibers = fibers_of(scheduler);
  std::erase_if(fibers,
                [](const FiberRecord* fiber) { return fiber->state != FiberRecord::State::live; });
  std::string lines;
  for (std::size_t i = 0; i < std::min(fibers.size(), kMostLines); ++i) {
    const FiberRecord& fiber = *fibers[i];
    const WaitReason& wait = fiber.frame->wait;
    const bool is_parked = fiber.park.phase() == ParkState::Phase::parked;
    const std::string site = describe(is_parked ? wait.site : fiber.frame->site);
    lines += "\n  " + fiber.name() +
             (is_parked ? " waits " + wait.describe(wait.object) : " keeps running");
    if (!site.empty()) lines += "  " + site;
  }
  if (fibers.size() > kMostLines)
    lines += "\n  and " + std::to_string(fibers.size() - kMostLines) + " more";
  return lines;
}

void forget_record_history() {
  for_each_record([](FiberRecord& record) { std::construct_at(&record.bias); });
}

}  // namespace weft::detail
