// Of the real descriptors, a run may use only standard output and error.
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>

#include "weft/props/outside/refusal.h"
#include "weft/props/outside/stand_in.h"

namespace weft::props::outside {
namespace {

constexpr Offence kUse{"a real descriptor was used", "use weft::File or one of Weft's sockets"};

void check(int descriptor, const void* caller = __builtin_return_address(0)) {
  // A negative one reaches nothing.
  if (descriptor >= 0 && descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO) {
    forbid(kUse, nullptr, caller);
  }
}

void check(FILE* stream, const void* caller = __builtin_return_address(0)) {
  if (!is_in_run()) return;
  const int error = errno;  // A stream in memory has no descriptor, which is an error to fileno().
  const int descriptor = fileno(stream);
  errno = error;
  check(descriptor, caller);
}

}  // namespace

// clang-format off
WEFT_CHECKED(ssize_t, read, (int fd, void* into, size_t size), (fd, into, size), check(fd))
WEFT_CHECKED(ssize_t, write, (int fd, const void* from, size_t size), (fd, from, size), check(fd))
WEFT_CHECKED(ssize_t, readv, (int fd, const iovec* parts, int count), (fd, parts, count), check(fd))
WEFT_CHECKED(ssize_t, writev, (int fd, const iovec* parts, int count), (fd, parts, count),
             check(fd))
WEFT_CHECKED_TWINS(ssize_t, pread, (int fd, void* into, size_t size, off_t at),
                   (fd, into, size, at), check(fd))
WEFT_CHECKED_TWINS(ssize_t, pwrite, (int fd, const void* from, size_t size, off_t at),
                   (fd, from, size, at), check(fd))

WEFT_CHECKED(int, connect, (int fd, const sockaddr* peer, socklen_t size), (fd, peer, size),
             check(fd))
WEFT_CHECKED(int, accept, (int fd, sockaddr* peer, socklen_t* size), (fd, peer, size), check(fd))
WEFT_CHECKED(int, accept4, (int fd, sockaddr* peer, socklen_t* size, int flags),
             (fd, peer, size, flags), check(fd))
WEFT_CHECKED(ssize_t, recv, (int fd, void* into, size_t size, int flags), (fd, into, size, flags),
             check(fd))
WEFT_CHECKED(ssize_t, send, (int fd, const void* from, size_t size, int flags),
             (fd, from, size, flags), check(fd))
WEFT_CHECKED(ssize_t, recvfrom,
             (int fd, void* into, size_t size, int flags, sockaddr* peer, socklen_t* peer_size),
             (fd, into, size, flags, peer, peer_size), check(fd))
WEFT_CHECKED(ssize_t, sendto,
             (int fd, const void* from, size_t size, int flags, const sockaddr* peer,
              socklen_t peer_size),
             (fd, from, size, flags, peer, peer_size), check(fd))
WEFT_CHECKED(ssize_t, recvmsg, (int fd, msghdr* message, int flags), (fd, message, flags),
             check(fd))
WEFT_CHECKED(ssize_t, sendmsg, (int fd, const msghdr* message, int flags), (fd, message, flags),
             check(fd))

// Inside the library these do not go through read() and write().
WEFT_CHECKED(size_t, fread, (void* into, size_t size, size_t count, FILE* stream),
             (into, size, count, stream), check(stream))
WEFT_CHECKED(size_t, fwrite, (const void* from, size_t size, size_t count, FILE* stream),
             (from, size, count, stream), check(stream))
WEFT_CHECKED(char*, fgets, (char* into, int size, FILE* stream), (into, size, stream),
             check(stream))
WEFT_CHECKED(int, fputs, (const char* text, FILE* stream), (text, stream), check(stream))
WEFT_CHECKED(int, fgetc, (FILE* stream), (stream), check(stream))
WEFT_CHECKED(int, getc, (FILE* stream), (stream), check(stream))
WEFT_CHECKED(int, fputc, (int byte, FILE* stream), (byte, stream), check(stream))
WEFT_CHECKED(int, putc, (int byte, FILE* stream), (byte, stream), check(stream))
WEFT_CHECKED(int, vfprintf, (FILE* stream, const char* format, std::va_list values),
             (stream, format, values), check(stream))

// NOLINTBEGIN(bugprone-reserved-identifier): _FORTIFY_SOURCE turns calls into these.
WEFT_CHECKED(ssize_t, __read_chk, (int fd, void* into, size_t size, size_t room),
             (fd, into, size, room), check(fd))
WEFT_CHECKED(ssize_t, __pread_chk, (int fd, void* into, size_t size, off_t at, size_t room),
             (fd, into, size, at, room), check(fd))
WEFT_CHECKED(ssize_t, __recv_chk, (int fd, void* into, size_t size, size_t room, int flags),
             (fd, into, size, room, flags), check(fd))
WEFT_CHECKED(size_t, __fread_chk,
             (void* into, size_t room, size_t size, size_t count, FILE* stream),
             (into, room, size, count, stream), check(stream))
WEFT_CHECKED(int, __vfprintf_chk,
             (FILE* stream, int level, const char* format, std::va_list values),
             (stream, level, format, values), check(stream))

WEFT_STAND_IN(int, __fprintf_chk, (FILE* stream, int level, const char* format, ...)) {
  check(stream);
  std::va_list values;
  va_start(values, format);
  const int result = real___vfprintf_chk(stream, level, format, values);
  va_end(values);
  return result;
}
// NOLINTEND(bugprone-reserved-identifier)

WEFT_STAND_IN(int, fprintf, (FILE* stream, const char* format, ...)) {
  check(stream);
  std::va_list values;
  va_start(values, format);
  const int result = real_vfprintf(stream, format, values);
  va_end(values);
  return result;
}
// clang-format on

}  // namespace weft::props::outside
