#include "weft/runtime/platform/site.h"

#include <cxxabi.h>

#include <cstdlib>
#include <exception>
#include <memory>
#include <string_view>

#include "weft/runtime/platform/error.h"
#include "weft/runtime/platform/text.h"

namespace weft::detail {

std::string describe(Site site) {
  if (site.line() == 0) return {};
  return std::string(without_folders(site.file_name())) + ':' + std::to_string(site.line());
}

std::string describe(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  const std::string_view full = demangled ? demangled.get() : type.name();
  // Going backwards, drop all from a "::" to the start of the name that it qualifies.
  std::string name;
  bool in_qualifier = false;
  int depth = 0;
  for (size_t i = full.size(); i-- > 0;) {
    const char c = full[i];
    if (in_qualifier) {
      if (c == ')' || c == '>') ++depth;
      if (depth > 0) {
        if (c == '(' || c == '<') --depth;
        continue;
      }
      if (c != '<' && c != '(' && c != ' ') continue;
    }
    in_qualifier = c == ':';
    if (!in_qualifier) name += c;
  }
  return {name.rbegin(), name.rend()};
}

std::string describe_current_exception() {
  try {
    throw;
  } catch (const std::bad_expected_access<std::error_code>& exception) {
    return "value() of a failed result: " + exception.error().message();
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (...) {
    if (describe_foreign_exception != nullptr) {
      if (std::string words = describe_foreign_exception(); !words.empty()) return words;
    }
    return "an exception of type " + describe(*abi::__cxa_current_exception_type());
  }
}

}  // namespace weft::detail
