load("//tools:rules.bzl", "weft_library")

weft_library(
    name = "scheduler",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//runtime/fiber:__pkg__",
        "//runtime/io:__pkg__",
        "//runtime/isolate:__pkg__",
        "//runtime:__pkg__",
        "//sim:__pkg__",
    ],
    deps = [
        "//runtime/execution",
        "//runtime/memory",
        "//runtime/platform",
    ],
)
