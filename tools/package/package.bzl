"""Packs Weft as a prefix that works wherever it is unpacked."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

def _archives(target):
    return [
        library.static_library or library.pic_static_library
        for linker_input in target[CcInfo].linking_context.linker_inputs.to_list()
        if linker_input.owner.workspace_name == target.label.workspace_name
        for library in linker_input.libraries
    ]

def _prefix_archive(ctx):
    inputs = list(ctx.files.descriptions)
    lines = ["copy %s %s" % (each.files.to_list()[0].path, place) for each, place in ctx.attr.descriptions.items()]
    for target, name in ctx.attr.libraries.items():
        for archive in _archives(target):
            if archive not in inputs:
                inputs.append(archive)
                lines.append("merge %s lib/lib%s.a" % (archive.path, name))
        for header in target[CcInfo].compilation_context.headers.to_list():
            included_as = header.path.partition("/_virtual_includes/")[2].partition("/")[2]
            if included_as.startswith("weft/") and header not in inputs:
                inputs.append(header)
                lines.append("copy %s include/%s" % (header.path, included_as))

    manifest = ctx.actions.declare_file(ctx.label.name + ".manifest")
    ctx.actions.write(manifest, "\n".join(lines) + "\n")
    ctx.actions.run(
        executable = ctx.file._pack,
        arguments = [manifest.path, ctx.outputs.out.path],
        inputs = inputs + [manifest],
        outputs = [ctx.outputs.out],
        use_default_shell_env = True,
    )

prefix_archive = rule(
    implementation = _prefix_archive,
    attrs = {
        "descriptions": attr.label_keyed_string_dict(
            doc = "Files, and where each goes.",
            allow_files = True,
        ),
        "libraries": attr.label_keyed_string_dict(
            doc = "Targets, and the name of each one's archive. That has what no earlier one has.",
            providers = [CcInfo],
        ),
        "out": attr.output(mandatory = True),
        "_pack": attr.label(default = "//tools/package:pack.sh", allow_single_file = True),
    },
)
