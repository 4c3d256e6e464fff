// A bot that trusts its input, and so crashes whenever a client wants it to.
#pragma once

#include <sstream>
#include <string>

#include "weft/runtime/isolate.h"

namespace chat {

struct Add {
  using Reply = long;
  std::string numbers;
};

struct Adder {
  static constexpr const char* kName = "adder";

  static void on(weft::Call<Add> call) {
    std::istringstream words(call->numbers);
    long sum = 0;
    for (std::string word; words >> word;) sum += std::stoi(word);
    call.reply(sum);
  }
};

}  // namespace chat
