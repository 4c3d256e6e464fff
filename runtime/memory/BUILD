load("//tools:rules.bzl", "weft_library")

weft_library(
    name = "memory",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//props:__pkg__",
        "//runtime:__pkg__",
        "//runtime/execution:__pkg__",
        "//runtime/fiber:__pkg__",
        "//runtime/io:__pkg__",
        "//runtime/isolate:__pkg__",
        "//runtime/scheduler:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//runtime/platform"],
)
