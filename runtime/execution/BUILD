load("//tools:rules.bzl", "weft_library")

weft_library(
    name = "execution",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//runtime:__pkg__",
        "//runtime/fiber:__pkg__",
        "//runtime/io:__pkg__",
        "//runtime/isolate:__pkg__",
        "//runtime/scheduler:__pkg__",
        "//sim:__pkg__",
    ],
    deps = [
        "//runtime/memory",
        "//runtime/platform",
    ],
)
