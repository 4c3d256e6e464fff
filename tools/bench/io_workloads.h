// What the I/O benchmarks share, so that Weft's side and the bare loop do the same work. Both ends
// of each connection are on the one thread, and N counts operations.
#pragma once

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <string>

#include "weft/tools/bench/bench.h"

namespace bench {

inline constexpr std::size_t kChunk = 65'536;  // bulk: each send and receive.
inline constexpr int kClients = 16;            // accept and udp.
inline constexpr std::size_t kDatagram = 64;
inline constexpr std::size_t kBlock = 4096;  // read and append.
inline constexpr int kReaders = 32;
inline constexpr std::uint64_t kBlocksInFile = 65'536;

// In the working directory, for as long as this lives.
struct ScratchFile {
  explicit ScratchFile(std::uint64_t blocks) {
    std::ofstream file(kPath, std::ios::noreplace);
    const std::string block(kBlock, 'x');
    for (std::uint64_t i = 0; i < blocks; ++i) file << block;
    require(file.flush().good(), "cannot make weft-bench.tmp in the working directory");
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { std::remove(kPath); }

  static constexpr const char* kPath = "weft-bench.tmp";
};

// A short run has a small file.
inline std::uint64_t blocks_for(long n) { return std::min<std::uint64_t>(n, kBlocksInFile); }

inline std::uint64_t scattered_offset(long index, long n) {
  return (static_cast<std::uint64_t>(index) * 0x9e3779b97f4a7c15 >> 32U) % blocks_for(n) * kBlock;
}

}  // namespace bench
