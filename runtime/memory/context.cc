#include "weft/runtime/memory/context.h"

#include "weft/runtime/memory/context_extras.h"
#include "weft/runtime/memory/open_context.h"
#include "weft/runtime/memory/recycled.h"
#include "weft/runtime/platform/trap.h"

namespace weft {

using namespace detail;

namespace {

using Contexts = Recycled<&ThreadCaches::contexts, sizeof(Context), alignof(Context), 1024>;

// No chunk that is being filled has room for more.
constexpr std::size_t kLargestSmallAllocation = std::size_t{16} * 1024;

std::size_t cost_of(const Problem& problem) {
  return footprint(sizeof(Problem) + problem.message.size());
}

}  // namespace

[[gnu::flatten]] Result<OpenContext> Context::open(const ContextOptions& options) {
  if (options.name.size() > sizeof name_) return failure(Error::bad_setting);
  ThreadState& thread = this_thread();
  void* memory = is_injected(Injection::no_memory) ? nullptr : Contexts::take(*thread.caches);
  if (memory == nullptr) return failure(Error::no_memory);
  thread.context = new (memory) Context(thread.context, options);
  return Result<OpenContext>(std::in_place, *thread.context);
}

Context::Context(Context* parent, const ContextOptions& options)
    : budget_(parent != nullptr ? parent->budget_ : nullptr),
      parent_(parent),
      pool_(parent == nullptr || options.isolated ? this : parent->pool_),
      name_size_(options.name.size()) {
  options.name.copy(name_.data(), name_size_);
  if (!options.limit) return;
  own_budget_.left.store(*options.limit, std::memory_order_relaxed);
  own_budget_.outer = std::exchange(budget_, &own_budget_);
}

Context::~Context() {
  delete extras_;
  Budget::give(budget_, nullptr, used_);
}

std::size_t Context::used() const {
  const auto guard = lock();
  return used_;
}

std::byte* Context::place_slowly(std::size_t size, std::size_t alignment, bool is_object,
                                 Error& error) {
  if (!std::has_single_bit(alignment)) trap("an alignment must be a power of two");
  const std::size_t cost = footprint(std::min(size, kLargestAllocation));
  if (!Budget::take(budget_, nullptr, cost)) return error = Error::size_limit, nullptr;
  // Whether a smaller one comes here depends on what earlier runs have left.
  const bool is_refused = size >= kLargestAllocation ||
                          (size > kLargestSmallAllocation && is_injected(Injection::no_memory));
  const auto guard = lock();
  std::byte* start = is_refused ? nullptr : heap_.allocate(size, alignment, is_object);
  if (start == nullptr) {
    Budget::give(budget_, nullptr, cost);
    return error = Error::no_memory, nullptr;
  }
  used_ += cost;
  return start;
}

Result<std::string_view> Context::copy(std::string_view text) {
  const Result<std::span<std::byte>> room = try_allocate(text.size());
  if (!room) return failure(room.error());
  auto* start = reinterpret_cast<char*>(room->data());
  return std::string_view(start, text.copy(start, text.size()));
}

std::optional<Allocation> Context::find(const void* address) {
  const auto guard = lock();
  return heap_.find(address);
}

ContextExtras& Context::extras() {
  if (extras_ == nullptr) extras_ = new ContextExtras;
  return *extras_;
}

void Context::on_error(std::function<void(const Problem&)> handler) {
  auto shared = handler ? std::make_shared<decltype(handler)>(std::move(handler)) : nullptr;
  const auto guard = lock();
  extras().error_handler.swap(shared);
}

Result<> Context::record(Problem problem) {
  const auto handler = [this] {
    const auto guard = lock();
    return extras_ != nullptr ? extras_->error_handler : nullptr;
  }();
  if (handler) (*handler)(problem);

  const std::size_t cost = cost_of(problem);
  if (!Budget::take(budget_, nullptr, cost)) return failure(Error::size_limit);
  const auto guard = lock();
  try {
    extras().errors.push_back(std::move(problem));
  } catch (const std::bad_alloc&) {
    return Budget::give(budget_, nullptr, cost), failure(Error::no_memory);
  }
  used_ += cost;
  return {};
}

std::vector<Problem> Context::errors() const {
  const auto guard = lock();
  return extras_ != nullptr ? extras_->errors : std::vector<Problem>();
}

std::vector<Problem> Context::take_errors() {
  const auto guard = lock();
  if (extras_ == nullptr) return {};
  for (const Problem& problem : extras_->errors) {
    used_ -= cost_of(problem);
    Budget::give(budget_, nullptr, cost_of(problem));
  }
  return std::exchange(extras_->errors, {});
}

void ContextAccess::share_and_pin(Context& context) {
  for (Context* each = &context; each != nullptr && !each->is_shared_; each = each->parent_) {
    each->is_shared_ = each->own_budget_.is_shared = true;
  }
  pin(context);
}

[[gnu::flatten]] void ContextAccess::destroy(Context& context, Context* next) {
  context.is_closing_ = true;
  if (!context.mortals_.empty()) {
    while (Mortal* mortal = context.mortals_.pop_front()) mortal->kind->destroy(*mortal);
    if (!may_leave(context)) {
      trap("a destructor has left a closing Context pinned, or another open");
    }
  }
  context.~Context();
  ThreadState& thread = this_thread();
  thread.context = next;
  Contexts::give_back(*thread.caches, &context);
}

Result<void*> ContextAccess::lease(Context& context, const std::type_info& type,
                                   const std::function<Result<void*>()>& make) try {
  if (context.is_closing_) return failure(Error::bad_state);
  auto guard = context.lock();
  void*& slot = context.extras().slots[type];  // A node of the table stays where it is.
  if (slot == nullptr) {
    guard = {};  // For the user's code.
    const Result<void*> made = make();
    if (!made) return made;
    guard = context.lock();
    if (slot == nullptr) slot = *made;
  }
  pin(context);
  return slot;
} catch (const std::bad_alloc&) {
  return failure(Error::no_memory);
}

}  // namespace weft
