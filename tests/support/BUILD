load("//tools:rules.bzl", "weft_binary", "weft_library")

package(
    default_testonly = True,
    default_visibility = [
        "//props/suites:__subpackages__",
        "//tests:__subpackages__",
    ],
)

weft_library(
    name = "support",
    hdrs = [
        "backend_thread.h",
        "matchers.h",
        "tracked.h",
    ],
    deps = [
        "//runtime",
        "//tools/libraries:gtest",
    ],
)

weft_library(
    name = "process",
    srcs = ["process.cc"],
    hdrs = ["process.h"],
)

# With --run_under, it shows what a machine that refuses io_uring would do.
weft_binary(
    name = "without_io_uring",
    srcs = ["without_io_uring.cc"],
)
