// A view of operator new, which linking this replaces. Under ThreadSanitizer, which has its own,
// nothing is counted or refused.
#pragma once

namespace weft {

long allocations_so_far();

// While it lives, one allocation of this thread fails: the `nth` from now, or none if that is 0.
class AllocationRefusal {
 public:
  explicit AllocationRefusal(unsigned nth);
  AllocationRefusal(const AllocationRefusal&) = delete;
  AllocationRefusal& operator=(const AllocationRefusal&) = delete;
  ~AllocationRefusal();

  bool has_happened() const;

 private:
  unsigned nth_;
};

}  // namespace weft
