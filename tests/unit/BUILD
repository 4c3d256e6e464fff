load("//tools:rules.bzl", "weft_test")

weft_test(
    name = "unit_test",
    srcs = glob(["*.cc"]),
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
