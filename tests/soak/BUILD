load("//tools:rules.bzl", "weft_binary")

weft_binary(
    name = "soak",
    testonly = True,
    srcs = ["soak.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//examples/echo",
        "//runtime/uring",
        "//tests/support",
        "//tools/libraries:cli11",
        "//tools/libraries:fmt",
    ],
)
