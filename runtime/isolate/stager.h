#pragma once

#include <cstdint>
#include <vector>

#include "weft/runtime/isolate/envelope.h"

namespace weft::detail {

struct StagedOperation;

// Turns a finished request into its message.
template <class Completion>
void enclose_completion(StagedOperation& staged);

// Who stages an operation, and how it is to hear of the completion. If staging fails, the buffers
// that it was given are untouched.
struct Stager {
  template <class Completion, class Self>
  static Stager of(Self& self, std::uint64_t tag, Site site) {
    return {std::addressof(self), handler_for<Self, Completion>(), enclose_completion<Completion>,
            tag, site};
  }

  Result<> stage(const Command& command, Descriptor* target = nullptr) const;
  // For a command that names `memory`.
  Result<> stage(const Command& command, Descriptor* target, Buffer& memory) const;
  Result<> send(Descriptor* stream, std::vector<Buffer>& pieces) const;
  Result<> connect(Result<Dial> dial) const;

  const void* self;
  Envelope::Handler on_completion;
  void (*enclose)(StagedOperation&);
  std::uint64_t tag;
  Site site;
};

}  // namespace weft::detail
