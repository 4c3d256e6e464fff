// A run may not reach the real file system or network by name.
#include <dirent.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/stat.h>

#include <cstdarg>
#include <cstdio>

#include "weft/props/outside/refusal.h"
#include "weft/props/outside/stand_in.h"

namespace weft::props::outside {
namespace {

constexpr Offence kOpen{"a real file was opened", "use weft::File::open"};
constexpr Offence kList{"a real directory was opened", "use weft::list_directory"};
constexpr Offence kPath{"the real file system was used",
                        "use weft::File and the calls of weft/runtime/io/directory.h"};
constexpr Offence kSocket{"a real socket was opened",
                          "use weft::TcpStream, TcpListener, UdpSocket or UnixStream"};
constexpr Offence kLookUp{"a real host was looked up", "use weft::look_up_host"};

bool takes_mode(int flags) { return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; }

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a list of parameters.
#define WEFT_OPENER(name, parameters, ...)                            \
  WEFT_STAND_IN(int, name, parameters) {                              \
    forbid(kOpen, path);                                              \
    std::va_list rest;                                                \
    va_start(rest, flags);                                            \
    const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0; \
    va_end(rest);                                                     \
    return real_##name(__VA_ARGS__, mode);                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
WEFT_OPENER(open, (const char* path, int flags, ...), path, flags)
WEFT_OPENER(open64, (const char* path, int flags, ...), path, flags)
WEFT_OPENER(openat, (int base, const char* path, int flags, ...), base, path, flags)
WEFT_OPENER(openat64, (int base, const char* path, int flags, ...), base, path, flags)

// NOLINTBEGIN(bugprone-reserved-identifier): _FORTIFY_SOURCE turns calls into these.
WEFT_CHECKED(int, __open_2, (const char* path, int flags), (path, flags), forbid(kOpen, path))
WEFT_CHECKED(int, __open64_2, (const char* path, int flags), (path, flags), forbid(kOpen, path))
WEFT_CHECKED(int, __openat_2, (int base, const char* path, int flags), (base, path, flags),
             forbid(kOpen, path))
WEFT_CHECKED(int, __openat64_2, (int base, const char* path, int flags), (base, path, flags),
             forbid(kOpen, path))
// NOLINTEND(bugprone-reserved-identifier)

// Inside the library these do not go through open().
WEFT_CHECKED_TWINS(int, creat, (const char* path, mode_t mode), (path, mode), forbid(kOpen, path))
WEFT_CHECKED_TWINS(FILE*, fopen, (const char* path, const char* mode), (path, mode),
                   forbid(kOpen, path))
WEFT_CHECKED_TWINS(FILE*, freopen, (const char* path, const char* mode, FILE* stream),
                   (path, mode, stream), forbid(kOpen, path))
WEFT_CHECKED_TWINS(FILE*, tmpfile, (), (), forbid(kOpen))
WEFT_CHECKED_TWINS(int, mkstemp, (char* pattern), (pattern), forbid(kOpen, pattern))
WEFT_CHECKED(DIR*, opendir, (const char* path), (path), forbid(kList, path))

WEFT_CHECKED(int, stat, (const char* path, struct stat* into), (path, into), forbid(kPath, path))
WEFT_CHECKED(int, lstat, (const char* path, struct stat* into), (path, into), forbid(kPath, path))
WEFT_CHECKED(int, stat64, (const char* path, struct stat64* into), (path, into),
             forbid(kPath, path))
WEFT_CHECKED(int, lstat64, (const char* path, struct stat64* into), (path, into),
             forbid(kPath, path))
// NOLINTBEGIN(bugprone-reserved-identifier): a library built for glibc before 2.33 calls these.
WEFT_CHECKED_TWINS(int, __xstat, (int version, const char* path, void* into), (version, path, into),
                   forbid(kPath, path))
WEFT_CHECKED_TWINS(int, __lxstat, (int version, const char* path, void* into),
                   (version, path, into), forbid(kPath, path))
// NOLINTEND(bugprone-reserved-identifier)
WEFT_CHECKED(int, access, (const char* path, int mode), (path, mode), forbid(kPath, path))
WEFT_CHECKED(int, mkdir, (const char* path, mode_t mode), (path, mode), forbid(kPath, path))
WEFT_CHECKED(char*, mkdtemp, (char* pattern), (pattern), forbid(kPath, pattern))
WEFT_CHECKED(int, rmdir, (const char* path), (path), forbid(kPath, path))
WEFT_CHECKED(int, unlink, (const char* path), (path), forbid(kPath, path))
WEFT_CHECKED(int, remove, (const char* path), (path), forbid(kPath, path))
WEFT_CHECKED(int, rename, (const char* from, const char* to), (from, to), forbid(kPath, from))
WEFT_CHECKED_TWINS(int, truncate, (const char* path, off_t size), (path, size), forbid(kPath, path))

WEFT_CHECKED(int, socket, (int family, int type, int protocol), (family, type, protocol),
             forbid(kSocket))
WEFT_CHECKED(int, socketpair, (int family, int type, int protocol, int* ends),
             (family, type, protocol, ends), forbid(kSocket))
WEFT_CHECKED(int, getaddrinfo,
             (const char* host, const char* service, const addrinfo* hints, addrinfo** found),
             (host, service, hints, found), forbid(kLookUp, host))
WEFT_CHECKED(hostent*, gethostbyname, (const char* host), (host), forbid(kLookUp, host))
// clang-format on

}  // namespace weft::props::outside
