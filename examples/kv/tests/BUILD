load("//tools:rules.bzl", "weft_library", "weft_test")

package(default_visibility = ["//tests:__subpackages__"])

weft_library(
    name = "trial",
    testonly = True,
    srcs = [
        "client.cc",
        "trial.cc",
    ],
    hdrs = glob(["*.h"]),
    deps = [
        "//examples/kv",
        "//props",
    ],
)

weft_test(
    name = "faults_test",
    srcs = ["faults_test.cc"],
    deps = [":trial"],
)

weft_test(
    name = "single_node_test",
    srcs = [
        "log_test.cc",
        "protocol_test.cc",
        "raft_test.cc",
    ],
    data = ["version_1.log"],
    deps = [":trial"],
)

# Each of its properties fails, on purpose.
weft_test(
    name = "planted_bugs_test",
    srcs = ["planted_bugs_test.cc"],
    tags = ["manual"],
    deps = [":trial"],
)
