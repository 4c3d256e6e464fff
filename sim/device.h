// What a simulated descriptor stands for, and the table of them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "weft/runtime/platform/backend.h"

namespace weft::sim {

struct Process;

using detail::Operation;
// An operation's result, or nothing if it has to wait.
using Progress = std::optional<int>;

// Hands a submitted operation back to its worker.
void complete(Operation& operation, int result);

inline std::unexpected<std::error_code> refuse(int error) {
  return detail::failure(detail::from_errno(error));
}

// The public types let through only the calls that suit each kind.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual void submit(Operation& operation);
  virtual void cancel(Operation& operation);
  // Its descriptor has gone. Any operations that still wait are those of a dead process.
  virtual void close() {}

  // Returns what the descriptor stands for from then on.
  virtual Result<std::shared_ptr<Device>> bind(const detail::Binding& /*binding*/) {
    return refuse(ENOTSOCK);
  }
  virtual Result<> set_peer(const Address& /*address*/) { return refuse(ENOTSOCK); }
  virtual Result<> set_option(detail::SocketOption /*option*/, int /*value*/) {
    return refuse(ENOTSOCK);
  }
  virtual Result<Address> address_of(detail::End /*end*/) const { return refuse(ENOTSOCK); }
  virtual Result<> shutdown(detail::Shut /*how*/) { return refuse(ENOTSOCK); }
  virtual Result<> try_lock() { return refuse(EBADF); }
  virtual bool take_signal(int /*number*/) { return false; }

  bool is_waited_on() const { return !waiting_.empty(); }
  void forget_waiters() { waiting_ = {}; }
  // Completes what can be.
  void make_progress();

 private:
  virtual Progress attempt(Operation& /*operation*/) { return -ENOTSOCK; }

  detail::List<Operation> waiting_;
  bool is_progressing_ = false;
  bool has_changed_ = false;
};

// Numbers are the world's, and not each process's, so that one of a dead process is never taken for
// another's.
class Descriptors {
 public:
  void reset();

  // The number, or -EMFILE.
  int add(std::shared_ptr<Device> device, Process& owner);
  static bool has_room(const Process& owner);

  // For the calling process. Traps if it is another's.
  std::shared_ptr<Device>& at(int number);

  // Anyone may close one, also after its process has died.
  void close(int number);
  void close_all(Process& dead);

  // Returns whether any of the process's descriptors watches for it.
  bool deliver_signal(const Process& process, int number);

 private:
  struct Entry {
    std::shared_ptr<Device> device;
    Process* owner;
  };

  std::vector<Entry> entries_;
  std::vector<int> free_;
};

}  // namespace weft::sim
