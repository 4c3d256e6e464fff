"""The system's libraries, under the names that the rest of the build uses."""

load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//:__subpackages__"])

cc_library(
    name = "liburing",
    linkopts = ["-luring"],
)

cc_library(
    name = "rapidcheck",
    linkopts = ["-lrapidcheck"],
)

cc_library(
    name = "gtest",
    linkopts = [
        "-lgtest_main",
        "-lgmock",
        "-lgtest",
        "-pthread",
    ],
)

cc_library(
    name = "fmt",
    linkopts = ["-lfmt"],
)

cc_library(
    name = "benchmark",
    linkopts = [
        "-lbenchmark_main",
        "-lbenchmark",
    ],
)

cc_library(
    name = "zlib",
    linkopts = ["-lz"],
)

# Header only.
cc_library(name = "cli11")

# Header only.
cc_library(name = "json")
