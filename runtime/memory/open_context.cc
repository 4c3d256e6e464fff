#include "weft/runtime/memory/open_context.h"

#include "weft/runtime/memory/context_access.h"
#include "weft/runtime/platform/trap.h"

namespace weft {

using namespace detail;

namespace {

[[noreturn, gnu::cold]] void trap_unclosable(const Context& context) {
  const std::string name = context.name().empty() ? "" : " (" + std::string(context.name()) + ')';
  trap("a Context" + name + " left its scope " +
       (Context::current() != &context
            ? "while it was not current"
            : "while a Lease, a fiber or a sealed Context still used it"));
}

}  // namespace

void detail::trap_empty_owner() { trap("this Context has been closed, sealed or moved from"); }

void CloseOrTrap::operator()(Context* context) const {
  if (!ContextAccess::may_leave(*context)) trap_unclosable(*context);
  ContextAccess::destroy(*context, context->parent());
}

void CloseSealed::operator()(Context* context) const {
  Context* parent = context->parent();
  Context* callers = std::exchange(this_thread().context, context);
  if (!ContextAccess::may_leave(*context)) trap_unclosable(*context);
  ContextAccess::destroy(*context, callers);
  if (parent != nullptr) ContextAccess::unpin(*parent);
}

Result<> OpenContext::close() {
  if (!context_ || !ContextAccess::may_leave(*context_)) return failure(Error::bad_state);
  Context& context = *context_.release();
  ContextAccess::destroy(context, context.parent());
  return {};
}

Result<SealedContext> OpenContext::seal() {
  if (!context_ || !ContextAccess::may_leave(*context_)) return failure(Error::bad_state);
  Context* parent = this_thread().context = context_->parent();
  if (parent != nullptr) ContextAccess::share_and_pin(*parent);
  SealedContext sealed;
  sealed.context_.reset(context_.release());
  return sealed;
}

}  // namespace weft
