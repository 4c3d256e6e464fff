load("//tools:rules.bzl", "weft_test")

weft_test(
    name = "unit_test",
    srcs = glob(["*.cc"]),
    data = ["//runtime/uring:seccomp.json"],
    deps = [
        "//examples/echo",
        "//runtime",
        "//runtime/memory",
        "//runtime/scheduler",
        "//runtime/uring",
        "//tests/support",
        "//tests/support:allocator",
        "//tests/support:seccomp",
    ],
)
