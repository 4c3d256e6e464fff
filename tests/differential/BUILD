load("//tools:rules.bzl", "weft_binary", "weft_library", "weft_test")

package(default_testonly = True)

weft_library(
    name = "script",
    srcs = ["script.cc"],
    hdrs = ["script.h"],
    deps = [
        "//runtime",
        "//tools/libraries:fmt",
    ],
)

weft_binary(
    name = "on_kernel",
    srcs = ["on_kernel.cc"],
    deps = [
        ":script",
        "//runtime/uring",
        "//tests/support",
    ],
)

weft_test(
    name = "differential_test",
    srcs = ["differential_test.cc"],
    data = [":on_kernel"],
    deps = [
        ":script",
        "//props",
        "//runtime/memory",
        "//sim",
        "//tests/support:process",
    ],
)
