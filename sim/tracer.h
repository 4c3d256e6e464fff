// Names and events in words. It is used only in a run that is traced.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "weft/runtime/platform/observer.h"
#include "weft/sim/actor.h"

namespace weft::sim {

class Tracer {
 public:
  void reset();

  // The first of a name goes by it alone, if it was given; later ones are name#2, and so on.
  void name_task(const Actor& actor, const detail::Task& task, detail::TaskName name);
  void name_object(const void* object, const char* kind);

  // Such as "a/reader#2" and "reader#2".
  std::string name_of(const Actor& actor) const;
  std::string name_on_its_node(const Actor& actor) const;
  std::string name_of(const void* object) const;

  // Such as "send Withdraw{60} -> Account#1".
  std::string describe(detail::Action action, const void* object,
                       const detail::Payload* payload) const;
  // Such as "load Atomic#1 = 3".
  std::string describe(const detail::Access& access, std::uint64_t found) const;

 private:
  std::string number(const std::string& kind, bool is_given);

  std::map<std::string, unsigned> counts_;
  std::unordered_map<std::uint32_t, std::string> actors_;
  std::unordered_map<const void*, std::string> objects_;
};

}  // namespace weft::sim
