#include "weft/runtime/io/request.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <ranges>

#include <climits>

#include "weft/runtime/fiber/park.h"
#include "weft/runtime/platform/payload.h"

namespace weft::detail {
namespace {

using Kind = Command::Kind;

struct Wording {
  Action action;
  const char* wait;
};

constexpr Wording wording_of(Kind kind) {
  switch (kind) {
    case Kind::accept:
      return {Action::accept, "to accept on "};
    case Kind::connect:
      return {Action::connect, "to connect to "};
    case Kind::recv:
    case Kind::recv_buffer:
    case Kind::recv_from:
      return {Action::recv, "to receive on "};
    case Kind::send:
    case Kind::send_to:
      return {Action::send, "to send on "};
    case Kind::await_signal:
      return {Action::wait, "for "};
    case Kind::read:
      return {Action::read, "to read "};
    case Kind::write:
    case Kind::append:
      return {Action::write, "to write "};
    case Kind::sync:
    case Kind::sync_data:
    case Kind::sync_directory:
      return {Action::sync, "to sync "};
    case Kind::truncate:
    case Kind::allocate:
      return {Action::resize, "to resize "};
    case Kind::size:
      return {Action::measure, "for the size of "};
    case Kind::open:
      return {Action::open, "to open "};
    case Kind::rename:
    case Kind::rename_new:
      return {Action::rename, "to rename "};
    case Kind::remove_file:
    case Kind::remove_directory:
      return {Action::remove, "to remove "};
    case Kind::make_directory:
      return {Action::make_directory, "to make "};
    case Kind::list_directory:
      return {Action::list, "to list "};
    case Kind::look_up:
      return {Action::look_up, "to look up "};
  }
  std::unreachable();
}

// For traces.
struct Arguments {
  const Command* command;
};

std::ostream& operator<<(std::ostream& out, Arguments arguments) {
  constexpr std::size_t kBytesShown = 20;
  const Command& command = *arguments.command;
  if (command.is_on_path() || !command.path.empty()) {
    return out << command.path << (command.new_path.empty() ? "" : " to ") << command.new_path;
  }
  if (command.kind == Kind::connect) return out << command.address.to_string();
  out << '"';
  for (const std::byte byte : command.source | std::views::take(kBytesShown)) {
    const auto c = static_cast<char>(byte);
    out << (c >= ' ' && c <= '~' ? c : '.');
  }
  out << '"';
  if (command.source.size() > kBytesShown) out << " of " << command.source.size();
  if (command.kind == Kind::write) out << " at " << command.offset;
  return command.kind == Kind::send_to ? out << " to " << command.address.to_string() : out;
}

}  // namespace

std::error_code check_path(std::string_view path) {
  if (path.contains('\0')) return from_errno(EINVAL);
  return from_errno(path.size() >= PATH_MAX ? ENAMETOOLONG : 0);
}

Request::Request(const Command& command, Descriptor* target, Site site) : Operation{command} {
  const Action action = wording_of(kind).action;
  if (is_on_path() || !source.empty() || kind == Kind::connect) {
    step(action, kind == Kind::connect ? nullptr : target, site, Arguments{this});
  } else {
    step(action, target, site);
  }
  use_ = Descriptor::use(target);
  error_ = use_ || is_on_path() ? check_arguments() : Error::closed;
  if (error_) return;
  if (is_on_path() || !path.empty()) keep_paths();
  if (!more.empty()) advance(0);
}

std::error_code Request::check_arguments() const {
  // Or 0 would be no sign of the end.
  if (kind == Kind::recv && destination.empty()) return from_errno(EINVAL);
  // To the kernel these are negative, and to io_uring -1 is the file's own position.
  constexpr std::uint64_t kMost = std::numeric_limits<std::int64_t>::max();
  if (length > kMost || offset > kMost - source.size() - destination.size()) {
    return from_errno(EINVAL);
  }
  if (!is_on_path()) return {};
  const std::error_code error = check_path(path);
  return error ? error : check_path(new_path);
}

void Request::keep_paths() {
  buffer = Buffer(path.size() + new_path.size() + 2);
  auto* text = reinterpret_cast<char*>(buffer.bytes().data());
  for (std::string_view* each : {&path, &new_path}) {
    *each = {text, each->copy(text, each->size())};
    text += each->size();
    *text++ = '\0';
  }
}

void Request::start(Worker& worker, Done done) {
  worker_ = &worker;
  done_ = done;
  if (use_) descriptor = use_->number();
  on_complete = complete;
  worker.submit(*this);
}

void Request::cancel() { worker_->cancel(*this); }

// Afterwards `source` is empty only if all is.
void Request::advance(std::size_t count) {
  transferred += count;
  offset += count;
  while (count >= source.size() && !more.empty()) {
    count -= std::exchange(source, more.front()).size();
    more = more.subspan(1);
  }
  source = source.subspan(count);
}

void Request::complete(Operation& operation) {
  auto& self = static_cast<Request&>(operation);
  const bool has_result = self.result > 0 || (self.result == 0 && self.kind == Kind::accept);
  if (!has_result && self.is_on_socket() && self.use_->is_closed()) {
    self.error_ = Error::closed;
  } else if (self.result < 0) {
    self.error_ = static_cast<Error>(-self.result);
  } else if (self.transfers_all) {
    self.advance(self.result);
    if (!self.source.empty()) {
      if (!self.is_withdrawn) return self.worker_->submit(self);
      self.error_ = Error::cancelled;
    }
  }
  self.use_.reset();
  self.done_(self);
}

std::string Request::describe() const {
  const std::string wait = wording_of(kind).wait;
  if (is_on_path() || !path.empty()) return wait + std::string(path);
  if (kind == Kind::connect) return wait + address.to_string();
  if (kind == Kind::await_signal) return wait + "a signal";
  return wait + name_object(is_on_socket() ? "Socket" : "File", use_.get());
}

Descriptor::Owner Request::adopt_result() const {
  if (kind == Kind::accept) return Descriptor::adopt(result);
  return Descriptor::adopt(result, Descriptor::Kind::file, path.data());
}

std::vector<std::string> Request::names() const {
  std::vector<std::string> sorted;
  for (const auto name : std::views::split(buffer.text(), '\0')) {
    if (!name.empty()) sorted.emplace_back(name.begin(), name.end());
  }
  std::ranges::sort(sorted);
  return sorted;
}

std::vector<Address> Request::addresses() const {
  std::vector<Address> found(buffer.size() / sizeof(Address));
  std::ranges::copy(buffer.bytes(), std::as_writable_bytes(std::span(found)).begin());
  for (Address& each : found) each.port = address.port;
  return found;
}

}  // namespace weft::detail
