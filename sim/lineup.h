#pragma once

#include <span>
#include <utility>
#include <vector>

#include "weft/sim/choices.h"

namespace weft::sim {

// Candidates, the longest waiting first. Adding and removing take the same time however many there
// are, and for that, one that leaves from deep in a crowd gives its place to the first.
class Lineup {
 public:
  bool empty() const { return first_ == places_.size(); }
  std::span<Candidate* const> all() const { return std::span(places_).subspan(first_); }

  void clear() {
    places_.clear();
    first_ = 0;
  }

  void add(Candidate& candidate) {
    candidate.position = places_.size();
    places_.push_back(&candidate);
  }

  void remove(const Candidate& candidate) {
    constexpr std::size_t kMostMoved = 256;
    const std::size_t gap = candidate.position;
    if (places_.size() - gap > kMostMoved) [[unlikely]] {
      put(gap, *places_[first_++]);
      if (2 * first_ > places_.size()) close_up(0, std::exchange(first_, 0));
      return;
    }
    close_up(gap, 1);
  }

 private:
  void put(std::size_t position, Candidate& candidate) {
    candidate.position = position;
    places_[position] = &candidate;
  }

  void close_up(std::size_t gap, std::size_t width) {
    for (; gap + width < places_.size(); ++gap) put(gap, *places_[gap + width]);
    places_.erase(places_.begin() + static_cast<std::ptrdiff_t>(gap), places_.end());
  }

  std::vector<Candidate*> places_;
  std::size_t first_ = 0;
};

}  // namespace weft::sim
