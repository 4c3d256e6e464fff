// How the runtime reports what no caller can handle. Under the harness each
// fails the run.
#pragma once

#include <exception>
#include <string_view>

#include "weft/runtime/platform/site.h"

namespace weft::detail {

// Misuse: prints the broken rule and aborts, in every build mode.
[[noreturn, gnu::cold]] void trap(std::string_view rule, Site site = {});

// A task failed and nobody is there to hear of it: logs the message and carries on.
[[gnu::cold]] void report_unhandled(std::string_view message, Site site = {});

// Whether it only comes of calling value() on a cancelled result.
bool is_cancellation(const std::exception_ptr& exception);

// The same as report_unhandled() for an exception, unless it is a cancellation.
[[gnu::cold]] void report_uncollected(std::string_view thrower, const std::exception_ptr& exception,
                                      Site site = {}, bool was_thrown_in_shutdown = false);

// Shows the exception being handled in the trace, if there is one.
[[gnu::cold]] void trace_current_exception();

}  // namespace weft::detail
