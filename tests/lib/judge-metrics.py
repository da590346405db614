#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""judge-metrics.py FUNCTION... <JSON: compares a profile of tests/workloads/misses.c with its known rates."""
import json
import sys

TRUTH = {
    "chase": ({"ipc": 1, "l2": 41, "l1d": 45}, "waits for memory"),
    "guess": ({"ipc": 1, "branch": 30}, "mispredicts branches"),
    "stride": ({"ipc": 1, "dtlb": 32}, "waits for address translation"),
    "sum": ({"ipc": 1}, "runs freely"),
}
MISSES = ["l1d", "l2", "l1i", "dtlb", "itlb", "branch"]
# The other rates are at most this.
LOW = 3


def judge(name: str, figures: dict) -> list[str]:
    rates, verdict = TRUTH[name]
    faults = [] if (figures["verdict"] or "").startswith(verdict) else [f"{name}: the verdict is {figures['verdict']}"]
    for metric in ["ipc"] + MISSES:
        if metric not in rates and metric not in figures:
            continue
        value, margin = figures[metric]["value"], figures[metric]["margin"]
        if metric in rates:
            print(f"{name} {metric}: {value:.2f} +- {margin:.2f} for {rates[metric]}, {value / rates[metric] - 1:+.1%}")
            is_right = abs(value - rates[metric]) <= max(margin, rates[metric] / 10)
        else:
            is_right = value <= LOW + margin
        if not is_right:
            faults.append(f"{name}: {metric} is {value} +- {margin}")
    return faults


def main() -> None:
    profile = json.load(sys.stdin)
    faults = []
    for kind in profile["metrics"]:
        named = {profile["functions"][each["function"]]["name"]: each for each in kind["functions"]}
        faults += [fault for name in sys.argv[1:] for fault in judge(name, named[name])]
    sys.exit("\n".join(faults) or None)


main()
