"""A file cannot export a built-in symbol under its own name."""

BuiltinCcInfo = CcInfo  # buildifier: disable=native-cc-info
