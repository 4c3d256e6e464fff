load("//tools:rules.bzl", "weft_test")

weft_test(
    name = "stress_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//props/suites/models",
        "//runtime",
        "//runtime/uring",
        "//tests/support",
    ],
)
