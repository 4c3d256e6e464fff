load("//tools:rules.bzl", "weft_library")

# The harness, with the simulated backend and a GoogleTest main.
weft_library(
    name = "props",
    testonly = True,
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//runtime",
        "//runtime/memory",
        "//sim",
        "//tools/libraries:fmt",
        "//tools/libraries:gtest",
        "//tools/libraries:rapidcheck",
    ],
    alwayslink = True,
)
