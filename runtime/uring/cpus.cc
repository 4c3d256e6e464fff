#include "weft/runtime/uring/cpus.h"

#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <utility>

namespace weft::uring {
namespace {

constinit thread_local const CorePin* own_pin = nullptr;

}  // namespace

unsigned cap_by_quotas(unsigned cpus, const std::filesystem::path& membership,
                       const std::filesystem::path& mount) {
  std::ifstream groups(membership);
  for (std::string line; std::getline(groups, line);) {
    // "0::/path" in version 2; "3:cpu,cpuacct:/path" in version 1.
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && !line.contains(":cpu,") && !line.contains(":cpu:") &&
        !line.contains(",cpu:")) {
      continue;
    }
    std::filesystem::path group = line.substr(line.find(':', line.find(':') + 1) + 1);
    for (group = group.relative_path();; group = group.parent_path()) {
      // No quota is "max" or -1.
      long quota = 0;
      long period = 0;
      if (is_unified) {
        std::ifstream(mount / group / "cpu.max") >> quota >> period;
      } else {
        std::ifstream(mount / "cpu" / group / "cpu.cfs_quota_us") >> quota;
        std::ifstream(mount / "cpu" / group / "cpu.cfs_period_us") >> period;
      }
      if (quota > 0 && period > 0) cpus = std::min<long>(cpus, (quota + period - 1) / period);
      if (group.empty()) break;
    }
  }
  return cpus;
}

CorePin::CorePin(unsigned index) {
  if (sched_getaffinity(0, sizeof allowed_, &allowed_) != 0) return;
  index %= CPU_COUNT(&allowed_);
  int cpu = 0;
  for (unsigned passed = 0; !CPU_ISSET(cpu, &allowed_) || passed != index; ++cpu) {
    passed += CPU_ISSET(cpu, &allowed_);
  }
  cpu_set_t one{};
  CPU_SET(cpu, &one);
  sched_setaffinity(0, sizeof one, &one);
  own_pin = this;
}

CorePin::~CorePin() {
  if (std::exchange(own_pin, nullptr) == this) sched_setaffinity(0, sizeof allowed_, &allowed_);
}

std::optional<cpu_set_t> CorePin::cpus_before() {
  return own_pin != nullptr ? std::optional(own_pin->allowed_) : std::nullopt;
}

unsigned usable_cpus() {
  cpu_set_t mask;
  const unsigned allowed = sched_getaffinity(0, sizeof mask, &mask) == 0
                               ? CPU_COUNT(&mask)
                               : std::thread::hardware_concurrency();
  return cap_by_quotas(std::max(allowed, 1U), "/proc/self/cgroup", "/sys/fs/cgroup");
}

}  // namespace weft::uring
