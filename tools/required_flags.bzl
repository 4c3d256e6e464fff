"""Bazel cannot pass a library's compiler flags on to its users, so it checks for them instead."""

_GUARD = "-fstack-clash-protection"

def _required_flags(ctx):
    flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts
    given = [flag for flag in flags if flag.endswith("stack-clash-protection")]
    if given[-1:] != [_GUARD]:
        fail("\nWeft needs `build --copt={}` in your .bazelrc ".format(_GUARD) +
             "(or --host_copt, for a tool that the build runs). " +
             "Without it a large frame can jump over a fiber's guard, into another's stack.")
    return []

required_flags = rule(
    doc = "Fails the build unless all code is compiled so that it is safe on a fiber.",
    implementation = _required_flags,
    fragments = ["cpp"],
)
