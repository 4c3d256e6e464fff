#pragma once

#include <sched.h>

#include <filesystem>

namespace weft::uring {

// How many CPUs the process may really use: its affinity mask, capped by its cgroups' CPU quotas.
unsigned usable_cpus();

// `membership` is like /proc/self/cgroup, and `mount` like /sys/fs/cgroup.
unsigned cap_by_quotas(unsigned cpus, const std::filesystem::path& membership,
                       const std::filesystem::path& mount);

// While it lives, the calling thread stays on one of the CPUs that it may use, counting round.
class CorePin {
 public:
  explicit CorePin(unsigned index);
  CorePin(const CorePin&) = delete;
  CorePin& operator=(const CorePin&) = delete;
  ~CorePin() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

 private:
  cpu_set_t allowed_{};
};

}  // namespace weft::uring
