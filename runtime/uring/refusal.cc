#include "weft/runtime/uring/refusal.h"

#include <cerrno>
#include <fstream>
#include <string>

namespace weft::uring {
namespace {

bool is_disabled_by_sysctl() {
  int setting = 0;
  std::ifstream("/proc/sys/kernel/io_uring_disabled") >> setting;
  return setting != 0;
}

const char* likely_cause(int number) {
  switch (number) {
    case EPERM:
    case EACCES:
      if (is_disabled_by_sysctl()) {
        return "it is switched off: run `sysctl kernel.io_uring_disabled=0`";
      }
      [[fallthrough]];
    case ENOSYS:
      return "a container's seccomp profile probably blocks it, unless the kernel was built "
             "without it: "
             "allow io_uring_setup, io_uring_enter, io_uring_register and membarrier";
    case ENOMEM:
      return "the locked-memory limit is probably too low: raise `ulimit -l`, or run fewer workers";
    case EMFILE:
    case ENFILE:
      return "there are too many open files: raise `ulimit -n`, or run fewer workers";
    default:
      return "the kernel is probably too old: Weft needs Linux 6.1";
  }
}

class Category final : public std::error_category {
 public:
  const char* name() const noexcept override { return "io_uring"; }

  std::string message(int number) const override {
    return "io_uring was refused (" + std::system_category().message(number) + "); " +
           likely_cause(number);
  }

  std::error_condition default_error_condition(int number) const noexcept override {
    return {number, std::generic_category()};
  }
};

}  // namespace

std::error_code refusal(int number) {
  static const Category category;
  return {number, category};
}

}  // namespace weft::uring
