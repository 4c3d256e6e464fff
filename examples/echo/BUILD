load("//tools:rules.bzl", "weft_binary", "weft_library", "weft_test")

package(default_visibility = ["//tests:__subpackages__"])

weft_library(
    name = "echo",
    srcs = ["echo.cc"],
    hdrs = ["echo.h"],
    visibility = [
        "//tests:__subpackages__",
        "//tools/bench:__pkg__",
    ],
    deps = ["//runtime"],
)

weft_binary(
    name = "server",
    srcs = ["server.cc"],
    deps = [
        ":echo",
        "//runtime/uring",
        "//tools/libraries:cli11",
    ],
)

weft_test(
    name = "echo_test",
    srcs = ["echo_test.cc"],
    deps = [
        ":echo",
        "//props",
    ],
)
