// Running again what a token names, alone in a fresh process: to confirm a failure, shrink it and
// tell its story.
#pragma once

#include "weft/props/examine.h"
#include "weft/props/seeded_strategy.h"

namespace weft::props {

// The token's arguments. Its path is cut to what can still be followed.
rc::Shrinkable<Case> follow_path(const Subject& subject, Token& token);

TracedRun trace(Sandbox& sandbox, const rc::Shrinkable<Case>& arguments, const Token& token);

// For a run that has failed. `when` is such as "failed in run 3".
Finding explain(const Examination& examination, Sandbox& sandbox, Token origin,
                const Sandbox::Verdict& verdict, const std::string& when);

}  // namespace weft::props
