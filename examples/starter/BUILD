load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

cc_library(
    name = "tickets",
    srcs = ["tickets.cc"],
    hdrs = ["tickets.h"],
    deps = ["@weft//runtime"],
)

cc_binary(
    name = "server",
    srcs = ["server.cc"],
    deps = [
        ":tickets",
        "@weft//runtime/uring",
    ],
)

cc_test(
    name = "tickets_test",
    size = "small",
    srcs = ["tickets_test.cc"],
    deps = [
        ":tickets",
        "@weft//props",
    ],
)
