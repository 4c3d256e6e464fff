load("//tools:rules.bzl", "weft_library")

# The simulated backend. Tests get it through //props.
weft_library(
    name = "sim",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//props:__subpackages__",
        "//tests:__subpackages__",
        "//tools/bench:__subpackages__",
    ],
    deps = [
        "//runtime/execution",
        "//runtime/fiber",
        "//runtime/platform",
        "//runtime/scheduler",
        "//tools/libraries:fmt",
    ],
    alwayslink = True,
)
