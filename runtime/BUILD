load("//tools:rules.bzl", "weft_library")

# What users' libraries depend on. A binary adds //runtime/uring, and a test adds //props.
weft_library(
    name = "runtime",
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//runtime/execution",
        "//runtime/fiber",
        "//runtime/io",
        "//runtime/isolate",
        "//runtime/memory",
        "//runtime/platform",
    ],
)
