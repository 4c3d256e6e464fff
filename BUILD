load("//tools/package:package.bzl", "prefix_archive")

exports_files(["README.md"])

# buildifier: disable=unsorted-dict-items
prefix_archive(
    name = "package",
    testonly = True,
    out = "weft.tar.gz",
    descriptions = {
        "//tools/package:weft-config-version.cmake": "lib/cmake/weft/weft-config-version.cmake",
        "//tools/package:weft-config.cmake": "lib/cmake/weft/weft-config.cmake",
        "//tools/package:weft-props.pc": "lib/pkgconfig/weft-props.pc",
        "//tools/package:weft-uring.pc": "lib/pkgconfig/weft-uring.pc",
        "//tools/package:weft.pc": "lib/pkgconfig/weft.pc",
    },
    libraries = {
        "//runtime": "weft",
        "//runtime/uring": "weft_uring",
        "//props": "weft_props",
    },
)
