load("//tools:rules.bzl", "weft_library", "weft_test")

# One suite, compiled once, and linked against each backend.
weft_library(
    name = "suite",
    testonly = True,
    srcs = glob(
        ["*.cc"],
        exclude = [
            "cramped_ring.cc",
            "on_*.cc",
        ],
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
    name = "cramped_ring_test",
    srcs = [
        "cramped_ring.cc",
        "on_uring.cc",
    ],
    args = ["--gtest_filter=Tcp*:Udp.*:Unix.*:Files.*:IoRaces.*:Staged*:SignalEvents.*:Drain.*"],
    deps = [
        ":suite",
        "//runtime/uring",
        "//tools/libraries:liburing",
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
