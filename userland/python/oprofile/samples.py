# SPDX-License-Identifier: GPL-2.0
"""Seconds by stack and by line, from opreport's JSON."""
from __future__ import annotations

import os
import re
from collections import defaultdict
from typing import Any

# As pstats has it: file, first line, name.
Function = tuple[str, int, str]
Stack = tuple[Function, ...]

BUILT_IN = "~"
PACKAGE = os.path.dirname(os.path.abspath(__file__))


def is_ours(function: Function) -> bool:
    return os.path.dirname(function[0]) == PACKAGE or "oprofile._count." in function[2]


def as_recorded(function: Function) -> Function:
    """The daemon takes . and .. out of a path that is absolute."""
    file, line, name = function
    return os.path.normpath(file) if os.path.isabs(file) else file, line, name


def identify(function: dict[str, Any], image: dict[str, str]) -> Function | None:
    """None for native code, whose time goes to its caller."""
    name = re.sub(r" #\d+$", "", function["name"])
    if image["kind"] == "python":
        return image["name"], function["line"], name.rpartition(".")[2]
    if name.startswith(("<built-in method ", "<method '")):
        return BUILT_IN, 0, name
    return (image["name"], 0, name) if os.path.dirname(image["name"]) == PACKAGE else None


def without_profiler(frames: list[Function]) -> Stack:
    """What the profiler called, or nothing if it was the profiler's own work."""
    for i in reversed(range(len(frames))):
        if is_ours(frames[i]):
            frames = frames[i + 1:]
            break
    return tuple(frames) if any(file != BUILT_IN for file, _, _ in frames) else ()


class Samples:
    def __init__(self) -> None:
        self.count = 0
        self.stacks: defaultdict[Stack, float] = defaultdict(float)
        # With the time of whatever the line called.
        self.lines: defaultdict[tuple[Function, int], float] = defaultdict(float)
        self.warnings: list[str] = []

    def add(self, profile: dict[str, Any]) -> None:
        period = profile["events"][0]["period_ns"] / 1e9
        functions = [identify(function, profile["images"][function["image"]])
                     for function in profile["functions"]]
        for stack in profile["stacks"]:
            frames = without_profiler([f for i in stack["functions"] if (f := functions[i])])
            if frames:
                self.count += stack["samples"][0]
                self.stacks[frames] += stack["samples"][0] * period
        for function, details in zip(functions, profile["functions"]):
            if function:
                for line in details["lines"]:
                    self.lines[function, line["line"]] += line["inclusive"][0] * period
        trust = profile["trust"]
        self.warnings += [text for text in trust["warnings"] if "as native code" in text]
        if trust["lost"]:
            self.warnings.append(f"{trust['lost']} samples were lost; try a lower frequency")
