load("//tools:rules.bzl", "weft_library", "weft_test")

# One suite, compiled once, and linked against each backend.
weft_library(
    name = "suite",
    testonly = True,
    srcs = glob(
        ["*.cc"],
        exclude = ["on_*.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//runtime",
        "//tests/support",
    ],
    alwayslink = True,
)

weft_test(
    name = "uring_test",
    srcs = ["on_uring.cc"],
    deps = [
        ":suite",
        "//runtime/uring",
    ],
)

weft_test(
    name = "sim_test",
    srcs = ["on_sim.cc"],
    shard_count = 2,
    deps = [
        ":suite",
        "//props",
        "//sim",
    ],
)
