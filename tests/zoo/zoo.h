// Known bugs, written on the public API. Each has a fixed twin, which must never raise an alarm.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "weft/props/options.h"

namespace weft::zoo {

enum class Version : bool { buggy, fixed };

struct Specimen {
  std::string name;
  std::function<void(Version)> program;  // A property's body.
  std::string symptom;                   // Part of the message of the failure that it must show.
  Faults faults;                         // The only option that a specimen may set.
};

inline std::vector<Specimen>& specimens() {
  static std::vector<Specimen> all;
  return all;
}

// As a constant at namespace scope, it adds them to the zoo.
struct Exhibit {
  Exhibit(std::initializer_list<Specimen> added) {
    specimens().insert(specimens().end(), added.begin(), added.end());
  }
};

}  // namespace weft::zoo
