load("//tools:rules.bzl", "weft_library", "weft_test")

weft_library(
    name = "world",
    testonly = True,
    hdrs = ["world.h"],
    deps = [
        "//props",
        "//tests/harness:find",
        "//tests/support",
    ],
)

weft_test(
    name = "world_test",
    srcs = glob(["*.cc"]),
    shard_count = 2,
    deps = [
        ":world",
        "//runtime",
        "//runtime/memory",
    ],
)
