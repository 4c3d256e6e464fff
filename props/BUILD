load("//tools:rules.bzl", "weft_library")

# The harness, with the simulated backend and a GoogleTest main.
weft_library(
    name = "props",
    testonly = True,
    srcs = glob(["**/*.cc"]) + [":timeline_assets"],
    hdrs = glob(["**/*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//runtime",
        "//runtime/memory",
        "//sim",
        "//tools/libraries:fmt",
        "//tools/libraries:gtest",
        "//tools/libraries:json",
        "//tools/libraries:rapidcheck",
    ],
    alwayslink = True,
)

genrule(
    name = "timeline_assets",
    srcs = glob([
        "timeline/*.css",
        "timeline/*.html",
        "timeline/*.js",
    ]),
    outs = ["timeline/assets.cc"],
    cmd = "$(location timeline/embed.sh) $(SRCS) >$@",
    tools = ["timeline/embed.sh"],
)
