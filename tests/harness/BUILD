load("//tools:rules.bzl", "weft_library", "weft_test")

weft_library(
    name = "find",
    testonly = True,
    hdrs = ["find.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//props",
        "//runtime",
    ],
)

weft_test(
    name = "harness_test",
    srcs = glob(["*.cc"]),
    deps = [
        ":find",
        "//runtime/memory",
        "//sim",
    ],
)
