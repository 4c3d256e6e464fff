// Runs a command with io_uring refused, as Docker's default seccomp profile refuses it.
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "weft/tests/support/seccomp.h"

int main(int argc, char** argv) {
  if (argc > 1 && weft::refuse_system_call(SYS_io_uring_setup, EPERM)) execvp(argv[1], argv + 1);
  std::perror("without_io_uring COMMAND...");
  return 127;
}
