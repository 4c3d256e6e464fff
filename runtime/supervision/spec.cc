#include "weft/runtime/supervision/spec.h"

namespace weft::detail {
namespace {

constexpr std::size_t kMostRestarts = 1'000'000;
constexpr unsigned kDeepestTree = 64;

class Checker {
 public:
  explicit Checker(Scheduler& scheduler) : scheduler_(scheduler) {}

  std::string check(const SupervisorSpec& spec, unsigned depth) {
    constexpr Clock::duration kZero{};
    if (depth == kDeepestTree) return "supervisors are nested more than 64 deep";
    if (spec.max_restarts > kMostRestarts) return "max_restarts must be at most 1000000";
    if (spec.window <= kZero) return "window must be positive";
    if (spec.backoff < kZero) return "backoff must not be negative";
    if (spec.max_backoff < spec.backoff) return "max_backoff must be at least backoff";
    for (const Child& child : spec.children) {
      if (const std::string fault = check(child, depth); !fault.empty()) {
        return "child \"" + child.options.name.substr(0, kLongestName) + "\": " + fault;
      }
    }
    return {};
  }

 private:
  std::string check(const Child& child, unsigned depth) {
    const ChildOptions& options = child.options;
    if (options.name.empty() || options.name.size() > kLongestName) {
      return "name must have from 1 to 256 bytes";
    }
    if (options.grace < Clock::duration::zero()) return "grace must not be negative";
    if (options.shard && !scheduler_.provide_worker(*options.shard)) {
      return "shard is " + std::to_string(*options.shard) + ", and the runtime has " +
             std::to_string(scheduler_.size) + " workers";
    }
    if (const auto* nested = std::get_if<std::shared_ptr<const SupervisorSpec>>(&child.body)) {
      return check(**nested, depth + 1);
    }
    const auto* body = std::get_if<std::function<void()>>(&child.body);
    return body != nullptr && !*body ? "its function is empty" : "";
  }

  Scheduler& scheduler_;
};

}  // namespace

std::string find_fault(const SupervisorSpec& spec, Scheduler& scheduler) {
  return Checker(scheduler).check(spec, 0);
}

}  // namespace weft::detail
