// Operations in the kernel's terms, and its answers in ours.
#pragma once

#include <deque>
#include <vector>

#include <liburing.h>

#include "weft/runtime/platform/operation.h"
#include "weft/runtime/uring/socket_address.h"

namespace weft::uring {

class Entries {
 public:
  void prepare(detail::Operation& operation, io_uring_sqe& entry);
  // Once for each prepare(), with the kernel's result. Returns the operation's.
  int conclude(detail::Operation& operation, int result);

 private:
  // What the kernel reads or writes beside the operation's own memory.
  struct Attachment {
    msghdr message;
    SocketAddress address;
    std::vector<iovec> pieces;
    struct statx status;
    unsigned char signal;
  };

  Attachment& attach(detail::Operation& operation);
  msghdr& attach_message(detail::Operation& operation);
  void prepare_on_socket(detail::Operation& operation, io_uring_sqe& entry);
  void prepare_on_disk(detail::Operation& operation, io_uring_sqe& entry);

  std::deque<Attachment> attachments_;
  std::vector<Attachment*> spare_;
};

}  // namespace weft::uring
