load("//tools:rules.bzl", "weft_library")

exports_files(["seccomp.json"])

# The production backend.
weft_library(
    name = "uring",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//runtime/platform",
        "//tools/libraries:liburing",
    ],
    alwayslink = True,
)
