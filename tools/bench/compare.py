#!/usr/bin/env python3
"""Builds Weft's benchmarks and the baselines, runs them turn about, and prints a Markdown table.

It exits with 1 unless every target is met. Keep the machine otherwise idle.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from html import escape
from math import log2
from pathlib import Path
from statistics import median

BENCH = "bazel-bin/tools/bench"
SERVER = "bazel-bin/examples/echo/server --workers 1"


@dataclass
class Row:
    name: str
    ours: str
    theirs: str  # "{}" stands for the folder that baselines/build has filled.
    baseline: str
    target: float  # How many times better Weft is to be.
    floor: str = ""


@dataclass
class Result:
    row: Row
    ours: float
    theirs: float
    unit: str
    ratio: float
    floor_ratio: float | None


def task(program: str, case: str, peer: str, target: float, peer_case: str = "", floor: str = "") -> Row:
    names = {"boost_fiber": "Boost.Fiber", "go": "Go", "asio": "Asio", "synctest": "Go synctest"}
    theirs = f"{{}}/{peer}" if peer in names else f"{BENCH}/baselines/{peer}"
    if floor and " " not in floor:
        floor += " " + case
    return Row(
        f"{program} {case.rsplit(' ', 1)[0]}",
        f"{BENCH}/{program} {case}",
        f"{theirs} {peer_case or case}",
        names.get(peer, "One cache line"),
        target,
        floor and f"{BENCH}/baselines/{floor}",
    )


def echo(style: str, connections: int) -> Row:
    load = f"{BENCH}/echo_load --seconds 0.25 {connections} --"
    ours = f"{load} {SERVER} {'--fibers ' if style == 'fibers' else ''}--port"
    name = f"{style} echo{connections}"
    if connections == 1:
        return Row(name, ours, f"{load} {{}}/asio echo 1", "Asio", 1.8)
    return Row(name, ours, f"{load} {BENCH}/baselines/bare_echo echo 1", "Bare liburing", 0.95)


def compile_time(level: str) -> Row:
    command = f"g++ -std=c++23 {level} -I{{}} -c -o /dev/null tools/bench/"
    ours, theirs = command + "one_property.cc", command + "baselines/one_property.cc"
    return Row(f"compile {level}", ours, theirs, "rapidcheck", 0.5)


ROWS = [
    task("fibers", "yield2 1 10000000", "boost_fiber", 5),
    task("fibers", "yield10k 1 10000000", "boost_fiber", 3, floor="bare_fibers"),
    task("fibers", "spawn 1 1000000", "boost_fiber", 7, floor="bare_fibers"),
    task("fibers", "skynet 1 1000000", "boost_fiber", 5, floor="bare_fibers"),
    task("fibers", "skynet 2 1000000", "boost_fiber", 9, "skynet 1 1000000"),
    task("fibers", "pingpong 1 4000000", "boost_fiber", 10, floor="bare_fibers"),
    task("fibers", "ring 1 10000000", "boost_fiber", 3.2, floor="bare_fibers"),
    task("fibers", "ring 2 10000000", "boost_fiber", 5.5, "ring 1 10000000"),
    task("fibers", "fanin 2 4000000", "go", 2.7),
    task("fibers", "idle1m 1 1000000", "boost_fiber", 1.2),
    task("isolates", "spawn 1 1000000", "boost_fiber", 30, floor="bare_mail"),
    task("isolates", "skynet 1 1000000", "boost_fiber", 17, floor="bare_mail"),
    task("isolates", "pingpong 1 4000000", "boost_fiber", 10, floor="bare_mail"),
    task("isolates", "pingpong 2 1000000", "bare_mail", 0.8, "cacheline 2 4000000", "bare_mail remote-pingpong 2 1000000"),
    task("isolates", "ring 1 10000000", "boost_fiber", 3.2, floor="bare_mail"),
    task("isolates", "ring-sharded 2 10000000", "boost_fiber", 6.2, "ring 1 10000000"),
    task("isolates", "fanin 2 4000000", "go", 2.7, floor="bare_mail remote-fanin 2 4000000"),
    task("isolates", "timers 1 1000000", "asio", 5),
    task("isolates", "idle1m 1 1000000", "go", 46),
    task("simulator", "counter1 1 200000", "synctest", 3, floor="bare_fibers"),
    task("simulator", "counter10 1 100000", "synctest", 2, floor="bare_fibers"),
    task("simulator", "sleep10 1 30000", "synctest", 5, floor="bare_fibers"),
    *(echo(style, count) for count in (1, 64, 1000) for style in ("isolates", "fibers")),
    compile_time("-O0"),
    compile_time("-O2"),
]


def measure(command: str, baselines: str) -> tuple[float, str]:
    """The end of its first line, `name workload threads value unit`. If it is silent, its time."""
    start = time.monotonic()
    words = [word.format(baselines) for word in command.split()]
    ended = subprocess.run(words, capture_output=True, text=True, timeout=120)
    if ended.returncode != 0:
        sys.exit(f"{' '.join(words)} failed: {ended.stderr}")
    if not ended.stdout:
        return time.monotonic() - start, "s"
    value, unit = ended.stdout.split()[3:5]
    return float(value), unit


def compare(row: Row, baselines: str, repetitions: int) -> Result:
    """Medians, and of ratios round by round, after one round that is dropped."""
    commands = [command for command in (row.ours, row.theirs, row.floor) if command]
    rounds = [[measure(each, baselines) for each in commands] for _ in range(1 + repetitions)]
    unit = rounds[0][0][1]
    ours, theirs, *floor = ([each[i][0] for each in rounds[1:]] for i in range(len(commands)))

    def gain(values: list[float]) -> float:
        return median(a / b if unit.endswith("/s") else b / a for a, b in zip(values, theirs))

    return Result(row, median(ours), median(theirs), unit, gain(ours), gain(floor[0]) if floor else None)


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def line_of(result: Result) -> str:
    row = result.row
    cells = [
        f"`{row.name}`",
        f"{rounded(result.ours)} {result.unit}",
        f"{row.baseline} {rounded(result.theirs)}",
        rounded(result.ratio),
        f"{row.target}{'' if result.ratio >= row.target else ', **missed**'}",
        rounded(result.floor_ratio) if result.floor_ratio else "",
    ]
    return f"| {' | '.join(cells)} |"


def chart_of(results: list[Result]) -> str:
    """A bar from 1 to each ratio, on a scale of doublings, and a mark at its target."""

    def x(ratio: float) -> float:
        return round(340 + 55 * log2(ratio), 1)

    bottom = 30 + 18 * len(results)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{bottom + 30}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="17">Times better than the baseline. The black mark is the target; orange misses it.</text>',
    ]
    for ratio in (2.0**power for power in range(-2, 7)):
        parts.append(f'<path d="M{x(ratio)} 28V{bottom}" stroke="#ccc"/>')
        parts.append(f'<text x="{x(ratio)}" y="{bottom + 16}" text-anchor="middle">{ratio:g}</text>')
    for index, result in enumerate(results):
        y = 39 + 18 * index
        colour = "#2b6cb0" if result.ratio >= result.row.target else "#dd8a1f"
        parts.append(f'<text x="10" y="{y + 4}">{escape(result.row.name)}</text>')
        parts.append(f'<path d="M{x(1)} {y}H{x(result.ratio)}" stroke="{colour}" stroke-width="11"/>')
        parts.append(f'<path d="M{x(result.row.target)} {y - 8}v16" stroke="black" stroke-width="2"/>')
    return "\n".join([*parts, "</svg>", ""])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", type=lambda text: re.compile(text), help="picks rows by name")
    parser.add_argument("--repetitions", type=int, default=5, choices=range(1, 100), metavar="N")
    parser.add_argument("--chart", type=lambda path: Path(path).absolute(), help="an SVG file to write")
    options = parser.parse_args()
    rows = [row for row in ROWS if options.pattern.search(row.name)]
    if not rows:
        parser.error("no row has such a name")

    os.chdir(Path(__file__).resolve().parents[2])
    try:
        subprocess.check_call("tools/bazel build -c opt //tools/bench/... //examples/echo:server".split())
        baselines = subprocess.check_output(["tools/bench/baselines/build"], text=True).strip()
    except subprocess.CalledProcessError as error:
        return error.returncode

    print("| Workload, threads | Weft | Baseline | Ratio | Target | Floor's ratio |\n|---|---|---|---|---|---|")
    results = []
    for row in rows:
        # Single rounds of echo differ by a sixth.
        repetitions = options.repetitions * (3 if "echo" in row.name else 1)
        results.append(compare(row, baselines, repetitions))
        print(line_of(results[-1]), flush=True)
    if options.chart:
        options.chart.write_text(chart_of(results))
    met = sum(result.ratio >= result.row.target for result in results)
    print(f"\n{met} of {len(results)} targets met")
    return 0 if met == len(results) else 1


if __name__ == "__main__":
    sys.exit(main())
