#pragma once

#include <vector>

#include <liburing.h>

#include "weft/runtime/platform/buffer.h"
#include "weft/runtime/platform/pages.h"

namespace weft::uring {

// Buffers from which the kernel picks when bytes arrive, so that a waiting receive holds none. Each
// that it fills is replaced at once: a user who keeps buffers cannot starve other connections.
class ProvidedBuffers {
 public:
  static constexpr unsigned kGroup = 0;

  ProvidedBuffers() = default;
  ProvidedBuffers(const ProvidedBuffers&) = delete;
  ProvidedBuffers& operator=(const ProvidedBuffers&) = delete;
  // The ring must have no receive in flight.
  ~ProvidedBuffers();

  // Returns 0 or a negated errno.
  int attach(io_uring& ring);

  // Offers more, up to a limit. At first there are none.
  void grow();
  bool empty() const { return buffers_.empty(); }

  Buffer take(unsigned id, std::size_t size);

 private:
  void offer(unsigned id);

  detail::Pages entries_;
  std::vector<Buffer> buffers_;
};

}  // namespace weft::uring
