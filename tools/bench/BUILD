load("//tools:rules.bzl", "weft_binary", "weft_library")

weft_library(
    name = "bench",
    srcs = ["bench.cc"],
    hdrs = ["bench.h"],
    deps = [
        "//tools/libraries:cli11",
        "//tools/libraries:fmt",
    ],
)

[
    weft_binary(
        name = name,
        srcs = [name + ".cc"],
        visibility = ["//tests:__subpackages__"],
        deps = [
            ":bench",
            "//runtime",
            "//runtime/uring",
        ],
    )
    for name in [
        "fibers",
        "isolates",
    ]
]

weft_binary(
    name = "simulator",
    testonly = True,
    srcs = ["simulator.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":bench",
        "//props",
        "//sim",
    ],
)
