#pragma once

#include <sched.h>

#include <filesystem>
#include <optional>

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
  ~CorePin();

  // What the calling thread could use before, if it is pinned.
  static std::optional<cpu_set_t> cpus_before();

 private:
  cpu_set_t allowed_{};
};

}  // namespace weft::uring
