"""Keeps what the compiler says of code that must not compile."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

def _compile_errors(ctx):
    context = ctx.attr.library[CcInfo].compilation_context
    toolchain = ctx.attr._cc_toolchain[cc_common.CcToolchainInfo]  # buildifier: disable=native-cc-common
    outputs = []
    for case in ctx.attr.cases:
        output = ctx.actions.declare_file("%s/%s" % (ctx.label.name, case))
        flags = ctx.actions.args()
        flags.add(toolchain.compiler_executable)
        flags.add_all(context.includes, format_each = "-I%s")
        flags.add_all(["-std=c++23", "-fsyntax-only", "-D" + case, ctx.file.src])
        ctx.actions.run_shell(
            inputs = depset([ctx.file.src], transitive = [context.headers]),
            outputs = [output],
            arguments = [output.path, flags],
            command = '! "${@:2}" 2>"$1"',
            use_default_shell_env = True,
        )
        outputs.append(output)
    return [DefaultInfo(runfiles = ctx.runfiles(outputs), files = depset(outputs))]

compile_errors = rule(
    doc = "Compiles `src` once with each of `cases` defined, and fails if that succeeds.",
    implementation = _compile_errors,
    attrs = {
        "cases": attr.string_list(mandatory = True),
        "library": attr.label(providers = [CcInfo], mandatory = True),
        "src": attr.label(allow_single_file = True, mandatory = True),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
)
