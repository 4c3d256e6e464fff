load("//tools:rules.bzl", "weft_binary", "weft_library", "weft_test")

weft_library(
    name = "chat",
    srcs = [
        "chat.cc",
        "connection.cc",
        "room.cc",
    ],
    hdrs = glob(["*.h"]),
    deps = ["//runtime"],
)

weft_binary(
    name = "server",
    srcs = ["server.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":chat",
        "//runtime/uring",
        "//tools/libraries:cli11",
    ],
)

weft_test(
    name = "chat_test",
    srcs = ["chat_test.cc"],
    deps = [
        ":chat",
        "//props",
    ],
)
