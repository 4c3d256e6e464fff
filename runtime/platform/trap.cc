#include "weft/runtime/platform/trap.h"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "weft/runtime/platform/error.h"
#include "weft/runtime/platform/log.h"
#include "weft/runtime/platform/payload.h"

namespace weft::detail {
namespace {

void report(Fault fault, std::string_view message, Site site) {
  if (hooks.observer != nullptr) return hooks.observer->report(fault, message, site);
  if (fault != Fault::trap) return log({LogLevel::error, site}, message);
  // Not through the log, whose sink may be what broke the rule.
  std::string line = "weft: " + std::string(message);
  if (site.line() != 0) line += " (" + describe(site) + ')';
  line += '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace

void trap(std::string_view rule, Site site) {
  report(Fault::trap, rule, site);
  std::abort();
}

void report_unhandled(std::string_view message, Site site) {
  report(Fault::unhandled, message, site);
}

bool is_cancellation(const std::exception_ptr& exception) try {
  std::rethrow_exception(exception);
} catch (const std::bad_expected_access<std::error_code>& access) {
  return access.error() == Error::cancelled;
} catch (...) {
  return false;
}

void report_uncollected(std::string_view thrower, const std::exception_ptr& exception, Site site,
                        bool was_thrown_in_shutdown) try {
  if (!is_cancellation(exception)) std::rethrow_exception(exception);
} catch (...) {
  report(was_thrown_in_shutdown ? Fault::thrown_in_shutdown : Fault::unhandled,
         std::string(thrower) + " threw, and nobody collected it: " + describe_current_exception(),
         site);
}

void trace_current_exception() {
  if (hooks.observer == nullptr) return;
  const std::string what = describe_current_exception();
  const Payload payload = payload_of(what);
  hooks.observer->note(Action::raise, nullptr, {}, &payload);
}

}  // namespace weft::detail
