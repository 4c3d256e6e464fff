load("//tools:rules.bzl", "weft_library")

weft_library(
    name = "execution",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # The switch keeps no hardware shadow stack. One object without the mark unmarks the binary.
    copts = ["-fcf-protection=none"],
    visibility = [
        "//runtime:__pkg__",
        "//runtime/fiber:__pkg__",
        "//runtime/io:__pkg__",
        "//runtime/isolate:__pkg__",
        "//runtime/scheduler:__pkg__",
        "//sim:__pkg__",
    ],
    deps = [
        "//runtime/memory",
        "//runtime/platform",
    ],
)
