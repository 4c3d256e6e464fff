load("//tools:rules.bzl", "weft_library")

# The harness, with the simulated backend and a GoogleTest main.
weft_library(
    name = "props",
    testonly = True,
    srcs = glob(["**/*.cc"]) + [":timeline_assets"],
    hdrs = glob(
        ["**/*.h"],
        exclude = ["rapidcheck.h"],
    ),
    visibility = ["//visibility:public"],
    deps = [
        ":rapidcheck",
        "//runtime",
        "//runtime/memory",
        "//sim",
        "//tools/libraries:fmt",
        "//tools/libraries:gtest",
        "//tools/libraries:json",
    ],
    alwayslink = True,
)

weft_library(
    name = "rapidcheck",
    hdrs = ["rapidcheck.h"],
    visibility = ["//:__subpackages__"],
    deps = ["//tools/libraries:rapidcheck"],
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
