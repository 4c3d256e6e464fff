load("//tools:rules.bzl", "weft_library")

weft_library(
    name = "supervision",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//runtime:__pkg__"],
    deps = [
        "//runtime/fiber",
        "//runtime/isolate",
        "//runtime/platform",
    ],
)
