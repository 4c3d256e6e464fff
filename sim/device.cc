#include "weft/sim/device.h"

#include <fmt/core.h>

#include "weft/runtime/platform/trap.h"
#include "weft/sim/port.h"
#include "weft/sim/world.h"

namespace weft::sim {

void complete(Operation& operation, int result) {
  operation.stage = SimulatedPort::kCompleted;
  static_cast<SimulatedPort*>(operation.attachment)->complete(operation, result);
}

void Device::submit(Operation& operation) {
  // Those before it are known to wait.
  if (const Progress result = attempt(operation)) return complete(operation, *result);
  waiting_.push_back(operation);
}

void Device::cancel(Operation& operation) {
  waiting_.remove(operation);
  complete(operation, -ECANCELED);
}

// An attempt may make another device progress, and that one this.
void Device::make_progress() {
  has_changed_ = true;
  if (std::exchange(is_progressing_, true)) return;
  while (std::exchange(has_changed_, false)) {
    for (Operation* next = waiting_.front(); next != nullptr;) {
      Operation& operation = *std::exchange(next, next->next);
      const Progress result = attempt(operation);
      if (!result) continue;
      waiting_.remove(operation);
      complete(operation, *result);
    }
  }
  is_progressing_ = false;
}

void Descriptors::reset() {
  entries_.clear();
  free_.clear();
}

bool Descriptors::has_room(const Process& owner) {
  return owner.descriptors.size() < owner.machine->options.max_descriptors;
}

int Descriptors::add(std::shared_ptr<Device> device, Process& owner) {
  if (!has_room(owner)) return -EMFILE;
  if (free_.empty()) {
    free_.push_back(static_cast<int>(entries_.size()));
    entries_.emplace_back();
  }
  const int number = free_.back();
  free_.pop_back();
  entries_[number] = {std::move(device), &owner};
  owner.descriptors.insert(number);
  return number;
}

std::shared_ptr<Device>& Descriptors::at(int number) {
  Entry& entry = entries_.at(number);
  if (const Process& caller = world().process(); entry.owner != &caller) [[unlikely]] {
    detail::trap(fmt::format("{} uses a socket or file that another process opened, on {}",
                             caller.machine->options.name, entry.owner->machine->options.name));
  }
  return entry.device;
}

void Descriptors::close(int number) {
  const Entry entry = std::exchange(entries_.at(number), {});
  free_.push_back(number);
  if (entry.device == nullptr) return;
  if (entry.device->is_waited_on()) detail::trap("a descriptor was closed under an operation");
  entry.owner->descriptors.erase(number);
  entry.device->close();
}

void Descriptors::close_all(Process& dead) {
  const std::set<int> numbers = std::exchange(dead.descriptors, {});
  for (const int number : numbers) entries_[number].device->forget_waiters();
  for (const int number : numbers) std::exchange(entries_[number].device, nullptr)->close();
}

bool Descriptors::deliver_signal(const Process& process, int number) {
  bool is_watched = false;
  for (const int each : process.descriptors)
    is_watched |= entries_[each].device->take_signal(number);
  return is_watched;
}

}  // namespace weft::sim
