load("//tools:rules.bzl", "weft_binary", "weft_library", "weft_test")

weft_library(
    name = "bench",
    srcs = ["bench.cc"],
    hdrs = [
        "bench.h",
        "io_workloads.h",
    ],
    visibility = [":__subpackages__"],
    deps = [
        "//tools/libraries:cli11",
        "//tools/libraries:fmt",
    ],
)

weft_library(
    name = "on_fiber",
    hdrs = ["on_fiber.h"],
    deps = [
        ":bench",
        "//runtime",
    ],
)

[
    weft_binary(
        name = name,
        srcs = [name + ".cc"],
        visibility = ["//tests:__subpackages__"],
        deps = [
            ":bench",
            ":on_fiber",
            "//runtime",
            "//runtime/uring",
        ],
    )
    for name in [
        "fiber_io",
        "fibers",
        "isolate_io",
        "isolates",
    ]
]

weft_binary(
    name = "bare_io",
    srcs = ["bare_io.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":bench",
        "//tools/libraries:liburing",
    ],
)

[
    weft_binary(
        name = name,
        testonly = True,
        srcs = [name + ".cc"],
        visibility = ["//tests:__subpackages__"],
        deps = [
            ":bench",
            "//props",
            "//sim",
        ],
    )
    for name in [
        "crossings",
        "harness",
        "simulator",
        "world",
    ]
]

weft_library(
    name = "echo_ring",
    hdrs = ["echo_ring.h"],
    visibility = [":__subpackages__"],
    deps = [
        ":bench",
        "//tools/libraries:liburing",
    ],
)

weft_binary(
    name = "echo_load",
    srcs = ["echo_load.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [":echo_ring"],
)

weft_binary(
    name = "busy_echo",
    srcs = ["busy_echo.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":on_fiber",
        "//examples/echo",
        "//runtime/uring",
    ],
)

weft_test(
    name = "one_property",
    srcs = ["one_property.cc"],
    tags = ["no_sanitizer"],
    deps = ["//props"],
)
