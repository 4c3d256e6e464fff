load("//tools:rules.bzl", "weft_library", "weft_test")

package(default_visibility = ["//tests:__subpackages__"])

exports_files([
    "bank.h",
    "racy_test.cc",
])

weft_library(
    name = "bank",
    hdrs = ["bank.h"],
    deps = ["//runtime"],
)

weft_library(
    name = "transfers",
    testonly = True,
    hdrs = ["transfers.h"],
    deps = [
        ":bank",
        "//props",
    ],
)

weft_test(
    name = "bank_test",
    srcs = ["bank_test.cc"],
    deps = [":transfers"],
)

# It fails, to show a report.
weft_test(
    name = "racy_test",
    srcs = ["racy_test.cc"],
    tags = ["manual"],
    deps = [":transfers"],
)
