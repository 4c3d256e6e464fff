load("//tools:rules.bzl", "weft_binary", "weft_library")

weft_library(
    name = "bench",
    srcs = ["bench.cc"],
    hdrs = [
        "bench.h",
        "io_workloads.h",
    ],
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
        "simulator",
        "world",
    ]
]
