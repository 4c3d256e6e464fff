load("//tools:rules.bzl", "weft_binary", "weft_library")

package(default_visibility = [
    "//examples/kv:__subpackages__",
    "//tests:__subpackages__",
])

weft_library(
    name = "kv",
    srcs = glob(
        ["*.cc"],
        exclude = ["server.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//runtime",
        "//tools/libraries:fmt",
        "//tools/libraries:zlib",
    ],
)

weft_binary(
    name = "server",
    srcs = ["server.cc"],
    deps = [
        ":kv",
        "//runtime/uring",
        "//tools/libraries:cli11",
    ],
)
