#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "weft/examples/kv/records.h"
#include "weft/runtime/io.h"

namespace kv {

struct Settings {
  std::size_t members() const { return std::max<std::size_t>(peers.size(), 1); }

  weft::Address address;  // For clients.
  std::string directory;
  MemberId id = 0;
  std::vector<std::string>
      peers;  // HOST:PORT of each member, this one too. None for a single node.

  // The log is rewritten as a snapshot when it has grown by this much, and to twice its size.
  std::size_t least_log_growth = std::size_t{64} * 1024 * 1024;
  // So much of the log before a snapshot stays in memory, for followers that are a little behind.
  std::size_t spare_bytes = std::size_t{8} * 1024 * 1024;
  // A message takes no more entries once it has so many bytes.
  std::size_t bytes_in_an_append = std::size_t{1024} * 1024;
};

}  // namespace kv
