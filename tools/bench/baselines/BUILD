"""What Weft is compared with. `build` makes the programs that need Boost or Go."""

load("//tools:rules.bzl", "weft_binary", "weft_test")

package(default_visibility = ["//tests:__subpackages__"])

weft_binary(
    name = "bare_echo",
    srcs = ["bare_echo.cc"],
    deps = ["//tools/bench:echo_ring"],
)

weft_binary(
    name = "bare_fibers",
    srcs = ["bare_fibers.cc"],
    deps = [
        "//runtime:standalone",
        "//tools/bench",
    ],
)

weft_binary(
    name = "bare_mail",
    srcs = ["bare_mail.cc"],
    deps = ["//tools/bench"],
)

weft_test(
    name = "one_property",
    srcs = ["one_property.cc"],
    tags = ["no_sanitizer"],
    deps = [
        "//props:rapidcheck",
        "//tools/libraries:gtest",
    ],
)
