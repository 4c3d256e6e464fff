load("//tools:rules.bzl", "weft_library")

package(default_visibility = ["//visibility:public"])

# What users' libraries depend on. A binary adds //runtime/uring, and a test adds //props.
weft_library(
    name = "runtime",
    hdrs = [
        "fiber.h",
        "io.h",
        "isolate.h",
        "supervision.h",
    ],
    deps = [
        ":standalone",
        "//runtime/fiber",
        "//runtime/io",
        "//runtime/isolate",
        "//runtime/supervision",
    ],
)

# Executions and Contexts alone, which need no backend.
weft_library(
    name = "standalone",
    hdrs = [
        "context.h",
        "execution.h",
    ],
    deps = [
        "//runtime/execution",
        "//runtime/memory",
        "//runtime/platform",
    ],
)
