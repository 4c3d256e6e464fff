#pragma once

#include <filesystem>

namespace weft::uring {

// How many CPUs the process may really use: its affinity mask, capped by its cgroups' CPU quotas.
unsigned usable_cpus();

// `membership` is like /proc/self/cgroup, and `mount` like /sys/fs/cgroup.
unsigned cap_by_quotas(unsigned cpus, const std::filesystem::path& membership,
                       const std::filesystem::path& mount);

}  // namespace weft::uring
