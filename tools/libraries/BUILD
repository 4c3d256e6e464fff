"""The libraries that Weft uses. Each is the system's, unless its flag names another target."""

load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

_LINKOPTS = {
    "benchmark": [
        "-lbenchmark_main",
        "-lbenchmark",
    ],
    "cli11": [],
    "fmt": ["-lfmt"],
    "gtest": [
        "-lgtest_main",
        "-lgmock",
        "-lgtest",
        "-pthread",
    ],
    "json": [],
    "liburing": ["-luring"],
    "rapidcheck": ["-lrapidcheck"],
    "zlib": ["-lz"],
}

[
    cc_library(
        name = "system_" + name,
        linkopts = linkopts,
    )
    for name, linkopts in _LINKOPTS.items()
]

[
    label_flag(
        name = name,
        build_setting_default = ":system_" + name,
    )
    for name in _LINKOPTS
]
