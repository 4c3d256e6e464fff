// Threads for the operations that io_uring lacks in Linux 6.1: truncating, listing and syncing a
// directory by its name, and name lookup. They start on demand, and end when there is no work.
#pragma once

#include <memory>

#include "weft/runtime/platform/list.h"
#include "weft/runtime/platform/operation.h"

namespace weft::uring {

// Only its port's worker calls it.
class Helpers {
 public:
  // A helper that has finished an operation writes to that eventfd.
  explicit Helpers(int wake_descriptor) : wake_descriptor_(wake_descriptor) {}

  static bool is_for(const detail::Operation& operation);

  void submit(detail::Operation& operation);
  // Returns false if the operation has to finish, and will be collected.
  bool cancel(detail::Operation& operation);
  detail::List<detail::Operation> collect();

  // From here on, no helper touches the eventfd or an operation.
  void dismiss();

 private:
  struct Office;

  int wake_descriptor_;
  std::shared_ptr<Office> office_;  // A lookup that is given up may outlive the port.
};

}  // namespace weft::uring
