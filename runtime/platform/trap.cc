#include "weft/runtime/platform/trap.h"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "weft/runtime/platform/error.h"
#include "weft/runtime/platform/log.h"
#include "weft/runtime/platform/payload.h"

namespace weft::detail {
namespace {

void report(Mishap mishap, std::string_view message, Site site) {
  if (is_observed()) return hooks.observer->report(mishap, message, site);
  if (mishap != Mishap::trap) return log({LogLevel::error, site}, message);
  // Not through the log, whose sink may be what broke the rule.
  std::string line = "weft: " + std::string(message);
  if (site.line() != 0) line += " (" + describe(site) + ')';
  line += '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace

void trap(std::string_view rule, Site site) {
  report(Mishap::trap, rule, site);
  std::abort();
}

void report_unhandled(std::string_view message, Site site) {
  report(Mishap::unhandled, message, site);
}

bool is_cancellation(const std::exception_ptr& exception) try {
  std::rethrow_exception(exception);
} catch (const std::bad_expected_access<std::error_code>& access) {
  return access.error() == Error::cancelled;
} catch (const std::bad_expected_access<PartialSend>& access) {
  return access.error().code == Error::cancelled;
} catch (...) {
  return false;
}

void report_uncollected(std::string_view thrower, const std::exception_ptr& exception, Site site,
                        bool was_thrown_in_shutdown) try {
  if (!is_cancellation(exception)) std::rethrow_exception(exception);
} catch (...) {
  report(was_thrown_in_shutdown ? Mishap::thrown_in_shutdown : Mishap::unhandled,
         std::string(thrower) + " threw, and nobody collected it: " + describe_current_exception(),
         site);
}

void trace_current_exception() {
  if (!is_observed()) return;
  const std::string what = describe_current_exception();
  const Payload payload = payload_of(what);
  hooks.observer->note(Action::raise, nullptr, {}, &payload);
}

}  // namespace weft::detail
