load("//tools:rules.bzl", "weft_binary", "weft_library")

package(default_visibility = ["//tests:__subpackages__"])

weft_library(
    name = "benchmarks",
    srcs = glob(
        ["*.cc"],
        exclude = ["on_*.cc"],
    ),
    hdrs = ["backend.h"],
    deps = [
        "//runtime",
        "//tools/libraries:benchmark",
    ],
    alwayslink = True,
)

weft_binary(
    name = "uring",
    srcs = ["on_uring.cc"],
    deps = [
        ":benchmarks",
        "//runtime/uring",
    ],
)

weft_binary(
    name = "sim",
    testonly = True,
    srcs = ["on_sim.cc"],
    deps = [
        ":benchmarks",
        "//sim",
        "//tools/libraries:fmt",
    ],
)
