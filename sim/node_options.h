#pragma once

#include <map>
#include <string>

#include "weft/sim/fault.h"

namespace weft {

struct NodeOptions {
  // For look_up_host(), and for reports.
  std::string name;
  // As for a property.
  unsigned workers = 0;
  // The entry function is then a plain thread, like main(), and makes its own Runtime.
  bool own_runtime = false;
  // What its disk holds at first, by path.
  std::map<std::string, std::string> files;
  // Starts it again 100 ms after it exits, as a service manager would. A supervisor that gives up
  // is then an exit, and no failure.
  bool restarts_on_exit = false;
  // Which of the property's faults may strike it at random.
  Faults faults = Faults::all();
  // Of sockets, files and Signals together. Past it, opening and accepting fail with EMFILE.
  std::size_t max_descriptors = 1'048'576;
};

}  // namespace weft
