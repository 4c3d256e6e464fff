#include "weft/runtime/io/request.h"

namespace weft::detail {

void Request::start(Worker& worker, Done done) {
  worker_ = &worker;
  done_ = done;
  descriptor = use_->number();
  on_complete = complete;
  worker.submit(*this);
}

void Request::cancel() { worker_->cancel(*this); }

void Request::complete(Operation& operation) {
  auto& self = static_cast<Request&>(operation);
  const bool has_result = self.result > 0 || (self.result == 0 && self.kind == Kind::accept);
  if (!has_result && self.use_->is_closed()) {
    self.error_ = Error::closed;
  } else if (self.result < 0) {
    self.error_ = from_errno(-self.result);
  } else if (self.kind == Kind::send) {
    self.sent += self.result;
    self.source = self.source.subspan(self.result);
    if (self.sends_all && !self.source.empty()) {
      if (!self.is_withdrawn) return self.worker_->submit(self);
      self.error_ = Error::cancelled;
    }
  }
  self.use_.reset();
  self.done_(self);
}

Action action_of(Operation::Kind kind) {
  switch (kind) {
    case Operation::Kind::accept:
      return Action::accept;
    case Operation::Kind::connect:
      return Action::connect;
    case Operation::Kind::send:
      return Action::send;
    default:
      return Action::recv;
  }
}

}  // namespace weft::detail
