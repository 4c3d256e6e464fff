"""Forwards to the built-in provider."""

load(":builtin.bzl", "BuiltinCcInfo")

CcInfo = BuiltinCcInfo
