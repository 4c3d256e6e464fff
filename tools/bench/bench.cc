#include "weft/tools/bench/bench.h"

#include <sched.h>
#include <unistd.h>

#include <fstream>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace bench {

double MemoryMeter::resident_bytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

void fail(const std::string& what) {
  fmt::print(stderr, "{}\n", what);
  std::_Exit(1);
}

long divide(long n, long unit) {
  if (n % unit != 0) fail(fmt::format("N must be a multiple of {}", unit));
  return n / unit;
}

void require_power_of_ten(long n) {
  while (n % kSkynetWidth == 0) n /= kSkynetWidth;
  require(n == 1, "N must be a power of 10");
}

void pin_to_core(unsigned index) {
  static const std::vector<int> allowed = [] {
    cpu_set_t set;
    require(sched_getaffinity(0, sizeof set, &set) == 0, "cannot list the cores");
    std::vector<int> cores;
    for (int core = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &set)) cores.push_back(core);
    }
    return cores;
  }();
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(allowed[index % allowed.size()], &only);
  require(sched_setaffinity(0, sizeof only, &only) == 0, "cannot pin to a core");
}

int run(const char* name, const Workloads& workloads, int argc, char** argv) noexcept try {
  std::string workload;
  Parameters parameters{};
  CLI::App app;
  app.add_option("WORKLOAD", workload)
      ->required()
      ->transform(CLI::IsMember(workloads, CLI::ignore_case));
  app.add_option("THREADS", parameters.threads)->required()->check(CLI::Range(1, 100'000));
  app.add_option("N", parameters.n)->required()->check(CLI::Range(1L, 2'000'000'000L));
  CLI11_PARSE(app, argc, argv);
  const Measurement measured = workloads.at(workload)(parameters);
  fmt::print("{} {} {} {:.2f} {}\n", name, workload, parameters.threads, measured.value,
             measured.unit);
  return 0;
} catch (const std::exception& exception) {
  fail(exception.what());
}

}  // namespace bench
