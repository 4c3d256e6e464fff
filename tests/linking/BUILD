"""A user's library that Bazel links dynamically, as it does by default in a test."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools:rules.bzl", "weft_test")

cc_library(
    name = "tally",
    srcs = ["tally.cc"],
    hdrs = ["tally.h"],
    include_prefix = "weft/" + package_name(),
    deps = ["//runtime"],
)

weft_test(
    name = "linking_test",
    srcs = ["linking_test.cc"],
    linkstatic = False,
    deps = [
        ":tally",
        "//tests/harness:find",
    ],
)
