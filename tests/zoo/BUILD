load("//tools:rules.bzl", "weft_binary", "weft_library", "weft_test")

package(default_testonly = True)

weft_library(
    name = "zoo",
    srcs = ["schedules.cc"] + glob(["systems/*.cc"]),
    hdrs = glob(["**/*.h"]),
    deps = [
        "//props",
        "//runtime",
    ],
    alwayslink = True,
)

weft_binary(
    name = "report",
    srcs = ["report.cc"],
    deps = [
        ":zoo",
        "//tools/libraries:cli11",
        "//tools/libraries:fmt",
    ],
)

weft_test(
    name = "zoo_test",
    timeout = "long",
    srcs = ["zoo_test.cc"],
    shard_count = 2,
    tags = ["no_sanitizer"],
    deps = [":zoo"],
)
