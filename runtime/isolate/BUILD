load("//tools:rules.bzl", "weft_library")

weft_library(
    name = "isolate",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//runtime:__pkg__",
        "//runtime/supervision:__pkg__",
    ],
    deps = [
        "//runtime/fiber",
        "//runtime/io",
        "//runtime/memory",
        "//runtime/platform",
        "//runtime/scheduler",
    ],
)
