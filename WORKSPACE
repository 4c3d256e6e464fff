workspace(name = "weft")

# Bazel would download these rule sets. Weft needs only the native rules behind them, so one
# local folder stands in for all, and a build needs no network.
[
    local_repository(
        name = name,
        path = "tools/offline_rules",
    )
    for name in [
        "bazel_skylib",
        "remote_coverage_tools",
        "rules_cc",
        "rules_java",
        "rules_python",
    ]
]
