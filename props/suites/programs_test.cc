#include "weft/props/property.h"
#include "weft/props/suites/stage.h"

namespace weft::suites {
namespace {

WEFT_PROPERTY(Programs, AgreeWithTheModel, (const Program& program), .runs = 3000,
              .own_runtime = true) {
  perform(program);
}

WEFT_PROPERTY(Programs, AgreeWithTheModelAtEveryAtomic, (const Program& program), .runs = 2000,
              .grain = Grain::internals, .own_runtime = true) {
  perform(program);
}

}  // namespace
}  // namespace weft::suites
