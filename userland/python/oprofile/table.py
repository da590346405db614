# SPDX-License-Identifier: GPL-2.0
"""Joins times and counts into the dictionary that pstats reads."""
from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Optional

from .samples import BUILT_IN, Function, Samples, Stack, as_recorded

if TYPE_CHECKING:
    from .counts import Calls

# A function has primitive calls, calls, own and cumulative time, and callers. For a caller,
# the first two change places.
Callers = dict[Function, tuple[int, int, float, float]]
Table = dict[Function, tuple[int, int, float, float, Callers]]
Arc = tuple[Optional[Function], Function]


class Matcher:
    """Makes sampled stacks agree with the calls that were counted."""

    def __init__(self, calls: Calls) -> None:
        self._arcs = calls.arcs
        self._spellings = {as_recorded(function): function for function in calls.calls}
        self._built_ins: defaultdict[Function | None, list[Function]] = defaultdict(list)
        for caller, callee in calls.arcs:
            if callee[0] == BUILT_IN:
                self._built_ins[caller].append(callee)

    def _between(self, caller: Function | None, callee: Function) -> list[Function]:
        """The built-in, such as sorted(), that a stack lacks: if only one can have made the call."""
        if (caller, callee) in self._arcs:
            return []
        found = [each for each in self._built_ins[caller] if (each, callee) in self._arcs]
        return found if len(found) == 1 else []

    def match(self, stack: Stack) -> Stack:
        frames: list[Function] = []
        for function in stack:
            function = self._spellings.get(function, function)
            caller = frames[-1] if frames else None
            # An operator may run a built-in's code, and that is no call.
            if function[0] != BUILT_IN or (caller, function) in self._arcs:
                frames += [*self._between(caller, function), function]
        return tuple(frames)


def make_table(samples: Samples, calls: Calls | None) -> Table:
    own: defaultdict[Function | Arc, float] = defaultdict(float)
    cumulative: defaultdict[Function | Arc, float] = defaultdict(float)
    matcher = Matcher(calls) if calls else None
    arcs: set[Arc] = set(calls.arcs) if calls else set()

    for stack, seconds in samples.stacks.items():
        stack = matcher.match(stack) if matcher else stack
        steps: list[Arc] = list(zip((None, *stack), stack))
        arcs.update(steps)
        own[stack[-1]] += seconds
        own[steps[-1]] += seconds
        for function in set(stack):
            cumulative[function] += seconds
        for arc in set(steps):
            cumulative[arc] += seconds

    table: Table = {}
    for arc in arcs:
        caller, function = arc
        counts = (calls.primitive_calls[function], calls.calls[function]) if calls else (0, 0)
        callers = table.setdefault(function, (*counts, own[function], cumulative[function], {}))[4]
        if caller:
            counts = (calls.arcs[arc], calls.primitive_arcs[arc]) if calls else (0, 0)
            callers[caller] = (*counts, own[arc], cumulative[arc])
    return table
