load("//tools:rules.bzl", "weft_library", "weft_test")

weft_library(
    name = "scheduler",
    hdrs = ["scheduler.h"],
    deps = ["//runtime:standalone"],
)

weft_test(
    name = "scheduler_test",
    srcs = ["scheduler_test.cc"],
    deps = [
        ":scheduler",
        "//tools/libraries:gtest",
    ],
)
