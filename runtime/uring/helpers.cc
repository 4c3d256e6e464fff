#include "weft/runtime/uring/helpers.h"

#include <dirent.h>
#include <netdb.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <list>
#include <mutex>
#include <string>

#include "weft/runtime/uring/socket_address.h"
#include "weft/runtime/uring/thread.h"

namespace weft::uring {
namespace {

using detail::Operation;
using Kind = Operation::Kind;

// For lookups, and as many for the disk, so that a dead resolver cannot hold up a sync.
constexpr unsigned kMostThreads = 8;

// It has copies of what it needs, so that its operation can be taken away.
struct Job {
  Operation* operation;
  Kind kind;
  int descriptor;
  std::uint64_t length;
  std::string path;
  bool has_begun = false;
};

int result_of(int returned) { return returned < 0 ? -errno : 0; }

int visit_directory(const Job& job, std::string& names) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(job.path.c_str()), closedir);
  if (!directory) return -errno;
  if (job.kind == Kind::sync_directory) return result_of(fsync(dirfd(directory.get())));
  for (;;) {
    errno = 0;
    const dirent* entry = readdir(directory.get());  // NOLINT(concurrency-mt-unsafe): it is ours.
    if (entry == nullptr) return -errno;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.append(name).push_back('\0');
  }
}

int look_up(const std::string& host, std::string& addresses) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int error = host.empty() ? EAI_NONAME : getaddrinfo(host.c_str(), nullptr, &hints, &first);
  if (error == EAI_SYSTEM && errno != 0) return -errno;
  if (error == EAI_MEMORY) return -ENOMEM;
  if (error != 0) {
    const bool is_certain = error == EAI_NONAME || error == EAI_NODATA;
    return -static_cast<int>(is_certain ? Error::unknown_host : Error::lookup_failed);
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> list(first, freeaddrinfo);
  std::vector<Address> found;
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
    const Address address = SocketAddress::to_address(*each->ai_addr);
    if (!std::ranges::contains(found, address)) found.push_back(address);
  }
  addresses.assign(reinterpret_cast<const char*>(found.data()), std::span(found).size_bytes());
  return 0;
}

int perform(const Job& job, Buffer& output) try {
  if (job.kind == Kind::truncate) {
    return result_of(ftruncate(job.descriptor, static_cast<off_t>(job.length)));
  }
  std::string bytes;
  const int result =
      job.kind == Kind::look_up ? look_up(job.path, bytes) : visit_directory(job, bytes);
  if (!bytes.empty()) output = Buffer(bytes);
  return result;
} catch (const std::bad_alloc&) {
  return -ENOMEM;
}

}  // namespace

struct Helpers::Office {
  struct Desk {
    std::list<Job> queue;
    unsigned threads = 0;
  };

  Desk& desk_for(Kind kind) { return desks[kind == Kind::look_up ? 1 : 0]; }

  // With the mutex.
  void finish(Operation& operation, int result) {
    operation.result = result;
    operation.attachment = nullptr;
    finished.push_back(operation);
    has_finished.store(true, std::memory_order_relaxed);
    eventfd_write(wake_descriptor, 1);
  }

  void serve(Desk& desk) {
    std::unique_lock lock(mutex);
    while (!desk.queue.empty() && !is_dismissed) {
      std::list<Job> taken;
      taken.splice(taken.end(), desk.queue, desk.queue.begin());
      Job& job = taken.front();
      if (job.operation == nullptr) continue;
      job.has_begun = true;
      lock.unlock();
      Buffer output;
      int result = 0;
      do {
        result = perform(job, output);
      } while (result == -EINTR);
      lock.lock();
      if (job.operation == nullptr || is_dismissed) continue;
      job.operation->buffer = std::move(output);
      job.operation->path = {};  // It was in the buffer.
      finish(*job.operation, result);
    }
    --desk.threads;
  }

  int wake_descriptor;
  std::mutex mutex;
  std::array<Desk, 2> desks;
  detail::List<Operation> finished;
  std::atomic<bool> has_finished;  // Relaxed: only a hint to take the mutex.
  bool is_dismissed = false;
};

bool Helpers::is_for(const Operation& operation) {
  return operation.kind == Kind::truncate || operation.kind >= Kind::sync_directory;
}

void Helpers::submit(Operation& operation) {
  if (!office_) office_ = std::make_shared<Office>(wake_descriptor_);
  const std::lock_guard lock(office_->mutex);
  Office::Desk& desk = office_->desk_for(operation.kind);
  if (desk.threads < kMostThreads) try {
      start_thread([office = office_, &desk] { office->serve(desk); }).detach();
      ++desk.threads;
    } catch (const std::system_error&) {
      if (desk.threads == 0) return office_->finish(operation, -ENOMEM);
    }
  operation.attachment = &desk.queue.emplace_back(&operation, operation.kind, operation.descriptor,
                                                  operation.length, std::string(operation.path));
}

bool Helpers::cancel(Operation& operation) {
  const std::lock_guard lock(office_->mutex);
  auto* job = static_cast<Job*>(operation.attachment);
  if (job == nullptr || (job->has_begun && job->kind != Kind::look_up)) return false;
  job->operation = nullptr;
  operation.attachment = nullptr;
  return true;
}

detail::List<Operation> Helpers::collect() {
  if (!office_ || !office_->has_finished.load(std::memory_order_relaxed)) [[likely]] {
    return {};
  }
  const std::lock_guard lock(office_->mutex);
  office_->has_finished.store(false, std::memory_order_relaxed);
  return std::exchange(office_->finished, {});
}

void Helpers::dismiss() {
  if (!office_) return;
  const std::lock_guard lock(office_->mutex);
  office_->is_dismissed = true;
}

}  // namespace weft::uring
