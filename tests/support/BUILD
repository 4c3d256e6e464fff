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
        "client.h",
        "descriptors.h",
        "matchers.h",
        "scratch_directory.h",
        "tracked.h",
    ],
    deps = [
        "//runtime",
        "//tools/libraries:gtest",
    ],
)

weft_library(
    name = "allocator",
    srcs = ["allocator.cc"],
    hdrs = ["allocator.h"],
    deps = ["//runtime"],
    alwayslink = True,
)

weft_library(
    name = "process",
    srcs = ["process.cc"],
    hdrs = ["process.h"],
)

weft_library(
    name = "seccomp",
    hdrs = ["seccomp.h"],
)

# With --run_under, it shows what a machine that refuses io_uring would do.
weft_binary(
    name = "without_io_uring",
    srcs = ["without_io_uring.cc"],
    deps = [":seccomp"],
)
