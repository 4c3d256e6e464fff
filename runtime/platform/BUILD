load("//tools:rules.bzl", "weft_library")

weft_library(
    name = "platform",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    data = ["//tools:required_flags"],
    linkopts = ["-pthread"],
    visibility = [
        "//runtime:__pkg__",
        "//runtime/execution:__pkg__",
        "//runtime/fiber:__pkg__",
        "//runtime/io:__pkg__",
        "//runtime/isolate:__pkg__",
        "//runtime/memory:__pkg__",
        "//runtime/scheduler:__pkg__",
        "//runtime/supervision:__pkg__",
        "//runtime/uring:__pkg__",
        "//sim:__pkg__",
    ],
)
