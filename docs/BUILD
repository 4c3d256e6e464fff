"""Compiles the code on each page, and runs the tests in it."""

load("//tools:rules.bzl", "weft_binary", "weft_test")

[
    genrule(
        name = page + "_code",
        srcs = [page + ".md"],
        outs = [page + ".cc"],
        cmd = "sed -n '/^```cpp$$/,/^```$$/{/^```/!p}' $< > $@",
    )
    for page in [
        "contexts",
        "diagnostics",
        "executions",
        "fibers",
        "io",
        "isolates",
        "linearizability",
        "properties",
        "supervision",
        "tutorial",
        "world",
    ]
]

[
    weft_binary(
        name = page,
        srcs = [page + ".cc"],
        visibility = ["//tests:__subpackages__"],
        deps = [
            "//runtime",
            "//runtime/uring",
        ],
    )
    for page in [
        "contexts",
        "diagnostics",
        "executions",
        "fibers",
        "io",
        "isolates",
        "supervision",
    ]
]

[
    weft_test(
        name = page,
        srcs = [page + ".cc"],
        deps = ["//props"],
    )
    for page in [
        "linearizability",
        "properties",
        "tutorial",
        "world",
    ]
]
