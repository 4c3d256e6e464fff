// An operation as fibers and isolates both see it: it holds its descriptor and its paths, may go on
// until all is sent, and ends in a Result.
#pragma once

#include <string>
#include <vector>

#include "weft/runtime/io/descriptor.h"
#include "weft/runtime/platform/operation.h"
#include "weft/runtime/scheduler/worker.h"

namespace weft::detail {

// It stays with the worker that starts it.
class Request : public Operation {
 public:
  using Done = void (*)(Request&);

  // This is the schedule point. Unless error() is set by then, the request may be started.
  Request(const Command& command, Descriptor* target, Site site);

  void start(Worker& worker, Done done);
  // It may succeed all the same.
  void cancel();

  std::error_code error() const { return error_; }
  // Such as "to accept on Socket#1".
  std::string describe() const;

  // Once it has succeeded. Of an accept or an open:
  Descriptor::Owner adopt_result() const;
  // Of a listing, sorted:
  std::vector<std::string> names() const;
  // Of a lookup:
  std::vector<Address> addresses() const;

  std::size_t transferred = 0;

 private:
  static void complete(Operation& operation);
  std::error_code check_arguments() const;
  void keep_paths();
  void advance(std::size_t count);

  Descriptor::Use use_;
  Worker* worker_ = nullptr;
  Done done_ = nullptr;
  std::error_code error_;
};

// What Linux would say of a path, where it cannot be shown the whole.
std::error_code check_path(std::string_view path);

}  // namespace weft::detail
