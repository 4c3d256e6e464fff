load("//tools:rules.bzl", "weft_library")

weft_library(
    name = "memory",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//runtime/execution:__pkg__",
        "//runtime/fiber:__pkg__",
        "//runtime/io:__pkg__",
        "//runtime/isolate:__pkg__",
        "//runtime/scheduler:__pkg__",
        "//props:__pkg__",
        "//runtime:__pkg__",
    ],
    deps = ["//runtime/platform"],
)
