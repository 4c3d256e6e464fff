"""The C++ rules with Weft's own warnings and include prefix."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

_WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Wshadow",
    "-Werror",
    # Options are structs whose fields have defaults.
    "-Wno-missing-field-initializers",
]

def weft_library(name, copts = [], **kwargs):
    """A library whose headers are included as "weft/<path>"."""

    # A warning from another project's compiler must not break that project's build.
    warnings = _WARNINGS if native.repository_name() == "@" else []
    cc_library(
        name = name,
        # Pairs of pointers that are stored as vectors are slow to read back.
        copts = warnings + ["-fno-tree-slp-vectorize"] + copts,
        include_prefix = "weft/" + native.package_name(),
        linkstatic = True,
        **kwargs
    )

def weft_binary(name, **kwargs):
    cc_binary(name = name, copts = _WARNINGS, **kwargs)

def weft_test(name, size = "small", timeout = "moderate", **kwargs):
    cc_test(name = name, copts = _WARNINGS, size = size, timeout = timeout, **kwargs)
