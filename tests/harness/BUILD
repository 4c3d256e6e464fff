load("//tools:rules.bzl", "weft_library", "weft_test")

weft_library(
    name = "find",
    testonly = True,
    hdrs = glob(["*.h"]),
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//props",
        "//runtime",
    ],
)

weft_test(
    name = "harness_test",
    timeout = "long",  # Shrinking forks often, and sanitizers make that slow.
    srcs = glob(["*.cc"]),
    shard_count = 4,
    deps = [
        ":find",
        "//runtime/memory",
        "//runtime/scheduler",
        "//sim",
        "//tests/support",
    ],
)
