load("//tools:rules.bzl", "weft_library")

# It needs no particular backend.
weft_library(
    name = "models",
    testonly = True,
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//props/suites:__pkg__",
        "//tests/stress:__pkg__",
    ],
    deps = [
        "//props:rapidcheck",
        "//runtime",
        "//tests/support",
    ],
    alwayslink = True,
)
