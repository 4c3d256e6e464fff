// An operation as fibers and isolates both see it: it holds its descriptor, may go on until all
// is sent, and ends in a Result.
#pragma once

#include "weft/runtime/io/descriptor.h"
#include "weft/runtime/platform/operation.h"
#include "weft/runtime/scheduler/worker.h"

namespace weft::detail {

// It stays with the worker that starts it.
class Request : public Operation {
 public:
  using Done = void (*)(Request&);

  Request(Kind what, Descriptor::Use use) : use_(std::move(use)) { kind = what; }

  // False if the socket was closed or empty. It then cannot be started.
  bool has_socket() const { return use_ != nullptr; }
  const Descriptor* socket() const { return use_.get(); }

  void start(Worker& worker, Done done);
  // It may succeed all the same.
  void cancel();

  // Once done.
  std::error_code error() const { return error_; }

  bool sends_all = false;
  std::size_t sent = 0;

 private:
  static void complete(Operation& operation);

  Descriptor::Use use_;
  Worker* worker_ = nullptr;
  Done done_ = nullptr;
  std::error_code error_;
};

Action action_of(Operation::Kind kind);

}  // namespace weft::detail
