load("//tools:rules.bzl", "weft_test")

weft_test(
    name = "switch_test",
    srcs = ["switch_test.cc"],
    deps = [
        "//runtime:standalone",
        "//tools/libraries:gtest",
    ],
)
