"""Builds a program in a compilation mode of its own."""

def _set_mode(_settings, attr):
    return {"//command_line_option:compilation_mode": attr.mode}

_mode_transition = transition(
    implementation = _set_mode,
    inputs = [],
    outputs = ["//command_line_option:compilation_mode"],
)

def _in_mode(ctx):
    link = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = ctx.executable.program, is_executable = True)
    return [DefaultInfo(executable = link)]

in_mode = rule(
    implementation = _in_mode,
    attrs = {
        "mode": attr.string(mandatory = True),
        "program": attr.label(cfg = _mode_transition, executable = True, mandatory = True),
        "_allowlist_function_transition": attr.label(
            default = "@bazel_tools//tools/allowlists/function_transition_allowlist",
        ),
    },
    executable = True,
)
