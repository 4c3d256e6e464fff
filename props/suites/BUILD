load("//tools:rules.bzl", "weft_library", "weft_test")

weft_library(
    name = "programs",
    testonly = True,
    srcs = [
        "ledger.cc",
        "program.cc",
        "stage.cc",
    ],
    hdrs = [
        "ledger.h",
        "program.h",
        "stage.h",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//props",
        "//runtime",
        "//tests/support",
    ],
)

weft_test(
    name = "supervision_test",
    srcs = ["supervision_test.cc"],
    deps = [
        ":programs",
        ":trees",
    ],
)

weft_library(
    name = "trees",
    testonly = True,
    srcs = ["tree.cc"],
    hdrs = ["tree.h"],
    deps = [
        "//props:rapidcheck",
        "//runtime",
    ],
)

weft_test(
    name = "programs_test",
    srcs = ["programs_test.cc"],
    deps = [":programs"],
)

weft_test(
    name = "context_test",
    srcs = ["context_test.cc"],
    deps = [
        "//props",
        "//runtime",
        "//tests/support",
        "//tests/support:allocator",
    ],
)

weft_test(
    name = "mechanisms_test",
    srcs = ["mechanisms_test.cc"],
    shard_count = 2,
    deps = [
        "//props",
        "//props/suites/models",
    ],
)

[
    weft_test(
        name = name,
        srcs = [name + ".cc"],
        deps = [
            "//props",
            "//runtime",
            "//sim",
            "//tests/support",
        ],
    )
    for name in [
        "execution_test",
        "stealing_test",
    ]
]
