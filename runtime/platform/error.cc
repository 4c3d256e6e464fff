#include "weft/runtime/platform/error.h"

#include <string>

namespace weft {
namespace {

class Category final : public std::error_category {
 public:
  const char* name() const noexcept override { return "weft"; }

  std::string message(int code) const override {
    switch (static_cast<Error>(code)) {
      case Error::closed:
        return "closed";
      case Error::full:
        return "full";
      case Error::empty:
        return "empty";
      case Error::too_many_mappings:
        return "no guard page for another stack: raise the sysctl vm.max_map_count, or use Linux "
               "6.13 or later";
      case Error::deadlock:
        return "deadlock";
      case Error::bad_setting:
        return "bad setting";
      case Error::arena_full:
        return "arena full";
      case Error::type_not_registered:
        return "type not registered";
      case Error::init_failed:
        return "init failed";
      case Error::no_such_shard:
        return "no such shard";
      case Error::mailbox_full:
        return "mailbox full";
      case Error::pool_exhausted:
        return "pool exhausted";
      case Error::stale_handle:
        return "stale handle";
      case Error::too_many_operations:
        return "too many operations";
      case Error::shut_down:
        return "the runtime has been shut down";
      case Error::size_limit:
        return "size limit";
      case Error::bad_state:
        return "bad state";
      case Error::not_exportable:
        return "not exportable";
      case Error::no_reply:
        return "no reply: the callee ended, or dropped the call";
      case Error::name_taken:
        return "name taken";
      case Error::escalated:
        return "a supervisor gave up";
      case Error::unknown_host:
        return "unknown host";
      case Error::lookup_failed:
        return "the name lookup got no answer";
      default:
        return std::system_category().message(code);
    }
  }
};

}  // namespace

std::error_code make_error_code(Error error) noexcept {
  static const Category category;
  if (error < Error::closed) return detail::from_errno(static_cast<int>(error));
  return {static_cast<int>(error), category};
}

}  // namespace weft
