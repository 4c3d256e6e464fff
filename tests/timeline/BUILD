load("//tools:rules.bzl", "weft_library", "weft_test")

package(default_testonly = True)

weft_library(
    name = "runs",
    hdrs = ["runs.h"],
    deps = ["//props"],
)

weft_library(
    name = "browser",
    srcs = ["browser.cc"],
    hdrs = ["browser.h"],
    data = ["probe.js"],
    deps = [
        "//tests/support",
        "//tests/support:process",
        "//tools/libraries:fmt",
        "//tools/libraries:json",
    ],
)

weft_test(
    name = "chrome_trace_test",
    srcs = ["chrome_trace_test.cc"],
    deps = [
        ":runs",
        "//props",
        "//tools/libraries:json",
    ],
)

weft_test(
    name = "page_test",
    srcs = ["page_test.cc"],
    tags = ["no_sanitizer"],
    deps = [
        ":browser",
        ":runs",
        "//props",
    ],
)
