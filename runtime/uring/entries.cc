#include "weft/runtime/uring/entries.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <cstdio>
#include <ranges>

#include <climits>

#include "weft/runtime/uring/provided_buffers.h"
#include "weft/runtime/uring/signal_watchers.h"

namespace weft::uring {
namespace {

using detail::Operation;
using Kind = Operation::Kind;

// The umask takes from these.
constexpr mode_t kFileMode = 0666;
constexpr mode_t kDirectoryMode = 0777;

template <class Byte>
unsigned size_of(std::span<Byte> bytes) {
  return std::min(bytes.size(), detail::kLongestTransfer);
}

iovec piece_of(std::span<const std::byte> bytes) {
  return {const_cast<std::byte*>(bytes.data()), size_of(bytes)};
}

int flags_of(const FileOptions& options) {
  return O_CLOEXEC | (detail::writes(options) ? O_RDWR : O_RDONLY) |
         (detail::creates(options) ? O_CREAT : 0) | (options.exclusive ? O_EXCL : 0) |
         (options.truncate ? O_TRUNC : 0) | (options.direct ? O_DIRECT : 0) |
         (options.sync_writes ? O_DSYNC : 0);
}

int connection_error(int socket) {
  int error = 0;
  socklen_t size = sizeof error;
  return getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : errno;
}

// A TCP connect that is cancelled goes on in the kernel, so all that is left is to see it end.
bool is_already_connecting(const Operation& operation) {
  return operation.kind == Kind::connect && operation.was_started && operation.path.empty();
}

}  // namespace

Entries::Attachment& Entries::attach(Operation& operation) {
  if (spare_.empty()) spare_.push_back(&attachments_.emplace_back());
  Attachment& attachment = *spare_.back();
  spare_.pop_back();
  operation.attachment = &attachment;
  return attachment;
}

msghdr& Entries::attach_message(Operation& operation) {
  Attachment& attachment = attach(operation);
  const bool receives = operation.kind == Kind::recv_from;
  attachment.pieces.assign(1, piece_of(receives ? operation.destination : operation.source));
  for (const Bytes& piece : operation.more | std::views::take(IOV_MAX - 1)) {
    if (attachment.pieces.back().iov_len == detail::kLongestTransfer) break;  // It may be cut.
    attachment.pieces.push_back(piece_of(piece));
  }
  attachment.message = {.msg_iov = attachment.pieces.data(),
                        .msg_iovlen = attachment.pieces.size()};
  if (operation.kind == Kind::send) return attachment.message;
  if (!receives) attachment.address.assign(operation.address);
  attachment.message.msg_name = attachment.address.get();
  attachment.message.msg_namelen = receives ? sizeof(sockaddr_storage) : attachment.address.size;
  return attachment.message;
}

void Entries::prepare(Operation& operation, io_uring_sqe& entry) {
  operation.is_on_socket() ? prepare_on_socket(operation, entry)
                           : prepare_on_disk(operation, entry);
  io_uring_sqe_set_data(&entry, &operation);
}

void Entries::prepare_on_socket(Operation& operation, io_uring_sqe& entry) {
  const int socket = operation.descriptor;
  switch (operation.kind) {
    case Kind::accept:
      return io_uring_prep_accept(&entry, socket, nullptr, nullptr, SOCK_CLOEXEC);
    case Kind::connect: {
      if (is_already_connecting(operation)) return io_uring_prep_poll_add(&entry, socket, POLLOUT);
      SocketAddress& address = attach(operation).address;
      address.assign(operation.address, operation.path);
      return io_uring_prep_connect(&entry, socket, address.get(), address.size);
    }
    case Kind::await_signal:
      io_uring_prep_recv(&entry, socket, &attach(operation).signal, 1, 0);
      break;
    case Kind::recv:
      io_uring_prep_recv(&entry, socket, operation.destination.data(),
                         size_of(operation.destination), 0);
      break;
    case Kind::recv_buffer:
      io_uring_prep_recv(&entry, socket, nullptr, 0, 0);
      entry.flags |= IOSQE_BUFFER_SELECT;
      entry.buf_group = ProvidedBuffers::kGroup;
      break;
    case Kind::recv_from:
      io_uring_prep_recvmsg(&entry, socket, &attach_message(operation), MSG_TRUNC);
      break;
    default:
      if (operation.kind == Kind::send && operation.more.empty()) {
        io_uring_prep_send(&entry, socket, operation.source.data(), size_of(operation.source),
                           MSG_NOSIGNAL);
      } else {
        io_uring_prep_sendmsg(&entry, socket, &attach_message(operation), MSG_NOSIGNAL);
      }
  }
  // After an EAGAIN, trying again at once could spin.
  if (operation.was_started) entry.ioprio |= IORING_RECVSEND_POLL_FIRST;
}

void Entries::prepare_on_disk(Operation& operation, io_uring_sqe& entry) {
  const int file = operation.descriptor;
  const char* path = operation.path.data();
  switch (operation.kind) {
    case Kind::read:
      return io_uring_prep_read(&entry, file, operation.destination.data(),
                                size_of(operation.destination), operation.offset);
    case Kind::write:
    case Kind::append:
      io_uring_prep_write(&entry, file, operation.source.data(), size_of(operation.source),
                          operation.offset);
      if (operation.kind == Kind::append) entry.rw_flags = RWF_APPEND;
      return;
    case Kind::sync:
      return io_uring_prep_fsync(&entry, file, 0);
    case Kind::sync_data:
      return io_uring_prep_fsync(&entry, file, IORING_FSYNC_DATASYNC);
    case Kind::allocate:
      return io_uring_prep_fallocate(&entry, file, 0, static_cast<off_t>(operation.offset),
                                     static_cast<off_t>(operation.length));
    case Kind::size:
      return io_uring_prep_statx(&entry, file, "", AT_EMPTY_PATH, STATX_SIZE,
                                 &attach(operation).status);
    case Kind::open:
      return io_uring_prep_openat(&entry, AT_FDCWD, path, flags_of(operation.options), kFileMode);
    case Kind::rename:
    case Kind::rename_new:
      return io_uring_prep_renameat(&entry, AT_FDCWD, path, AT_FDCWD, operation.new_path.data(),
                                    operation.kind == Kind::rename_new ? RENAME_NOREPLACE : 0);
    case Kind::make_directory:
      return io_uring_prep_mkdirat(&entry, AT_FDCWD, path, kDirectoryMode);
    default:
      return io_uring_prep_unlinkat(&entry, AT_FDCWD, path,
                                    operation.kind == Kind::remove_directory ? AT_REMOVEDIR : 0);
  }
}

int Entries::conclude(Operation& operation, int result) {
  auto* attachment = static_cast<Attachment*>(std::exchange(operation.attachment, nullptr));
  if (attachment != nullptr) spare_.push_back(attachment);
  if (result < 0) return result;
  switch (operation.kind) {
    case Kind::connect:
      return is_already_connecting(operation) ? -connection_error(operation.descriptor) : result;
    case Kind::recv_from:
      operation.address = SocketAddress::to_address(*attachment->address.get());
      return result;
    case Kind::await_signal:
      if (result == 0) return 0;
      acknowledge_signal(operation.descriptor, attachment->signal);
      return attachment->signal;
    case Kind::size:
      operation.length = attachment->status.stx_size;
      return result;
    case Kind::write:
    case Kind::append:
      // Or writing all would never end.
      return result == 0 && !operation.source.empty() ? -ENOSPC : result;
    default:
      return result;
  }
}

}  // namespace weft::uring
