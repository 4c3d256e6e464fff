load(":required_flags.bzl", "required_flags")

required_flags(
    name = "required_flags",
    visibility = ["//runtime/platform:__pkg__"],
)
