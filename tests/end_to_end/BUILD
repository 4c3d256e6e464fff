load("//tools:rules.bzl", "weft_binary", "weft_test")
load(":compile_errors.bzl", "compile_errors")
load(":modes.bzl", "in_mode")

package(default_testonly = True)

_DEPS = [
    "//runtime/uring",
    "//tests/support",
    "//tests/support:process",
]

weft_test(
    name = "harness_test",
    srcs = ["harness_test.cc"],
    data = [
        "//:README.md",
        "//examples/bank:bank.h",
        "//examples/bank:bank_test",
        "//examples/bank:racy_test",
        "//examples/bank:racy_test.cc",
    ],
    deps = _DEPS,
)

weft_test(
    name = "programs_test",
    srcs = ["programs_test.cc"],
    data = [
        "//docs:contexts",
        "//docs:diagnostics",
        "//docs:executions",
        "//docs:fibers",
        "//docs:io",
        "//docs:isolates",
        "//docs:supervision",
        "//examples/bank:bank_test",
        "//examples/chat:server",
        "//examples/echo:server",
        "//tests/support:without_io_uring",
    ],
    deps = _DEPS,
)

weft_test(
    name = "benchmarks_test",
    srcs = ["benchmarks_test.cc"],
    data = [
        "//tools/bench:bare_io",
        "//tools/bench:busy_echo",
        "//tools/bench:echo_load",
        "//tools/bench:fiber_io",
        "//tools/bench:fibers",
        "//tools/bench:harness",
        "//tools/bench:isolate_io",
        "//tools/bench:isolates",
        "//tools/bench:simulator",
        "//tools/bench:world",
        "//tools/bench/baselines:bare_echo",
        "//tools/bench/baselines:bare_fibers",
        "//tools/bench/baselines:bare_mail",
        "//tools/bench/operations:sim",
        "//tools/bench/operations:uring",
    ],
    tags = ["no_sanitizer"],
    deps = _DEPS,
)

weft_test(
    name = "crowd_test",
    srcs = ["crowd_test.cc"],
    data = ["//examples/echo:server"],
    tags = ["no_sanitizer"],
    deps = _DEPS,
)

weft_binary(
    name = "print_traces",
    srcs = ["print_traces.cc"],
    deps = [
        "//examples/echo",
        "//props",
        "//props/suites:programs",
        "//sim",
        "//tools/libraries:cli11",
        "//tools/libraries:fmt",
    ],
)

in_mode(
    name = "print_traces_opt",
    mode = "opt",
    program = ":print_traces",
)

weft_test(
    name = "determinism_test",
    srcs = ["determinism_test.cc"],
    data = [
        ":print_traces",
        ":print_traces_opt",
    ],
    tags = ["no_sanitizer"],
    deps = _DEPS,
)

[
    weft_binary(
        name = name,
        srcs = [name + ".cc"],
        deps = [
            "//runtime",
            "//runtime/uring",
        ],
    )
    for name in [
        "million_fibers",
        "parked_fibers",
    ]
]

in_mode(
    name = "million_fibers_opt",
    mode = "opt",
    program = ":million_fibers",
)

weft_test(
    name = "million_test",
    srcs = ["million_test.cc"],
    data = [":million_fibers_opt"],
    tags = ["no_sanitizer"],
    deps = _DEPS,
)

in_mode(
    name = "parked_fibers_dbg",
    mode = "dbg",
    program = ":parked_fibers",
)

weft_test(
    name = "debugging_test",
    srcs = ["debugging_test.cc"],
    data = [
        ":parked_fibers_dbg",
        "//tools/bench:isolates",
        "//tools/gdb:weft.py",
    ],
    tags = ["no_sanitizer"],
    deps = _DEPS,
)

in_mode(
    name = "planted_bugs_opt",
    mode = "opt",
    program = "//examples/kv/tests:planted_bugs_test",
)

weft_test(
    name = "planted_bugs_test",
    srcs = ["planted_bugs_test.cc"],
    data = [":planted_bugs_opt"],
    shard_count = 2,
    tags = ["no_sanitizer"],
    deps = _DEPS,
)

in_mode(
    name = "crossings_opt",
    mode = "opt",
    program = "//tools/bench:crossings",
)

weft_test(
    name = "crossings_test",
    srcs = ["crossings_test.cc"],
    data = [":crossings_opt"],
    tags = ["no_sanitizer"],
    deps = _DEPS,
)

weft_test(
    name = "kv_test",
    srcs = ["kv_test.cc"],
    data = ["//examples/kv:server"],
    deps = _DEPS,
)

compile_errors(
    name = "misuse_errors",
    src = "misuse.cc",
    cases = [
        "WRONG_MESSAGE",
        "WRONG_REQUEST",
        "NO_REPLY_HANDLER",
        "NO_COMPLETION_HANDLER",
        "NO_END_HANDLER",
        "HUGE_MESSAGE",
    ],
    library = "//runtime",
)

weft_test(
    name = "misuse_test",
    srcs = ["misuse_test.cc"],
    data = [":misuse_errors"],
    tags = ["no_sanitizer"],
    deps = ["//tools/libraries:gtest"],
)
