load("//tools:rules.bzl", "weft_library")

weft_library(
    name = "fiber",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//runtime:__pkg__",
        "//runtime/io:__pkg__",
        "//runtime/isolate:__pkg__",
        "//runtime/supervision:__pkg__",
        "//sim:__pkg__",
    ],
    deps = [
        "//runtime/execution",
        "//runtime/memory",
        "//runtime/platform",
        "//runtime/scheduler",
    ],
)
