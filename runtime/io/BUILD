load("//tools:rules.bzl", "weft_library")

weft_library(
    name = "io",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//runtime:__pkg__",
        "//runtime/isolate:__pkg__",
    ],
    deps = [
        "//runtime/fiber",
        "//runtime/platform",
        "//runtime/scheduler",
    ],
)
