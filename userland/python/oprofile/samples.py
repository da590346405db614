# SPDX-License-Identifier: GPL-2.0
"""Seconds by stack and by line, from opreport's JSON."""
from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Mapping, TypeVar

    Key = TypeVar("Key")
    Amount = TypeVar("Amount", int, float)

# As pstats has it: file, first line, name.
Function = tuple[str, int, str]
Stack = tuple[Function, ...]

BUILT_IN = "~"
# As our frames have it. That is not __file__ where only bytecode is installed.
PACKAGE = os.path.dirname(os.path.normpath((lambda: 0).__code__.co_filename))
EXTENSION = PACKAGE, 0, "_count"
# What these functions of ours call is the program. What any other calls is our own work.
ENTRY_POINTS = "run_program", "runcall"
# Fewer leave a share uncertain by more than five points.
FEW_SAMPLES = 400
# 3.12 is half way through linking a frame for 1.4% of its time.
USUAL_SHARE_UNREAD = 0.03


def add(totals: dict[Key, Amount], key: Key, amount: Amount) -> None:
    totals[key] = totals.get(key, 0) + amount


def as_recorded(function: Function) -> Function:
    """The daemon takes . and .. out of a path that is absolute."""
    file, line, name = function
    return os.path.normpath(file) if os.path.isabs(file) else file, line, name


def is_ours(function: Function) -> bool:
    file, _, name = as_recorded(function)
    return f"{file}/".startswith(f"{PACKAGE}/") or "oprofile._count." in name


def identify(function: dict[str, Any], image: dict[str, str],
             aliases: Mapping[str, str]) -> Function | None:
    """None for native code, whose time goes to its caller."""
    name, file = function["name"].partition(" #")[0], image["name"]
    if image["kind"] == "python":
        return as_recorded((aliases.get(file, file), function["line"], name.rpartition(".")[2]))
    if "/oprofile/_count." in file:
        return EXTENSION
    return (BUILT_IN, 0, name) if name.startswith(("<built-in method ", "<method '")) else None


def program_part(frames: list[Function], ours: set[Function]) -> Stack:
    # The extension calls on only where it stands in for _thread.start_new_thread().
    frames = [frame for frame in frames[:-1] if frame != EXTENSION] + frames[-1:]
    for i in reversed(range(len(frames))):
        if frames[i] in ours:
            return tuple(frames[i + 1:]) if frames[i][2] in ENTRY_POINTS else ()
    return tuple(frames)


class Samples:
    def __init__(self, cpu: bool) -> None:
        self.cpu = cpu
        self.count = 0
        self.stacks: dict[Stack, float] = {}
        # With the time of whatever the line called.
        self.lines: dict[tuple[Function, int], float] = {}
        self._unread = 0
        self._warnings: list[str] = []

    def add(self, profile: dict[str, Any], aliases: Mapping[str, str]) -> None:
        """A file that aliases has is known by the name that it gives."""
        period = profile["events"][0]["period_ns"] / 1e9
        functions = [identify(function, profile["images"][function["image"]], aliases)
                     for function in profile["functions"]]
        ours = {function for function in functions if function and is_ours(function)}
        for stack in profile["stacks"]:
            frames = [function for i in stack["functions"] if (function := functions[i])]
            samples = stack["samples"][0]
            if all(file == BUILT_IN for file, _, _ in frames):
                self._unread += samples if stack["cut"] in ("interpreter", "folded") else 0
            elif part := program_part(frames, ours):
                self.count += samples
                add(self.stacks, part, samples * period)
        for function, details in zip(functions, profile["functions"]):
            if function:
                for line in details["lines"]:
                    add(self.lines, (function, line["line"]), line["inclusive"][0] * period)
        trust = profile["trust"]
        self._warnings += [text for text in trust["warnings"] if "as native code" in text]
        if trust["lost"]:
            self._warnings.append(f"{trust['lost']} samples were lost; try a lower frequency")

    def notes(self) -> list[str]:
        kind = "CPU time" if self.cpu else "elapsed time, added up over threads"
        notes = [f"times are {kind}, from {self.count} samples"]
        if self.count < FEW_SAMPLES:
            notes[0] += ", which is few: run for longer, or sample more often"
        if self._unread > USUAL_SHARE_UNREAD * max(self.count, FEW_SAMPLES):
            notes.append(f"{self._unread} more samples have no Python frames, and are left out")
        return notes + self._warnings
