# SPDX-License-Identifier: GPL-2.0
"""Joins times and counts into the dictionary that pstats reads."""
from __future__ import annotations

from .samples import BUILT_IN, Function, Samples, Stack, add, as_recorded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .ledger import Arc, Counts

# A function has primitive calls, calls, own and cumulative time, and callers. For a caller,
# the first two change places.
Callers = dict[Function, tuple[int, int, float, float]]
Table = dict[Function, tuple[int, int, float, float, Callers]]

# pstats refuses an empty table. cProfile's always has a row like this one.
PLACEHOLDER = BUILT_IN, 0, "<method 'disable' of 'oprofile.Profile' objects>"


class Matcher:
    """Makes sampled stacks agree with the calls that were counted."""

    def __init__(self, counts: Counts) -> None:
        self._arcs = counts.arcs
        self._counted = counts.calls
        self._spellings = {as_recorded(function): function for function in counts.calls}
        self._built_ins: dict[Function | None, list[Function]] = {}
        for caller, callee in counts.arcs:
            if callee[0] == BUILT_IN:
                self._built_ins.setdefault(caller, []).append(callee)

    def _between(self, caller: Function | None, callee: Function) -> list[Function]:
        """The built-in, such as sorted(), that a stack lacks: if only one can have made the call."""
        if (caller, callee) in self._arcs:
            return []
        found = [each for each in self._built_ins.get(caller, []) if (each, callee) in self._arcs]
        return found if len(found) == 1 else []

    def match(self, stack: Stack) -> Stack:
        frames: list[Function] = []
        for function in stack:
            function = self._spellings.get(function, function)
            # A function that was under way when the counting began is no caller to it.
            caller = frames[-1] if frames and frames[-1] in self._counted else None
            # An operator may run a built-in's code, and that is no call.
            if function[0] != BUILT_IN or (caller, function) in self._arcs:
                frames += [*self._between(caller, function), function]
        return tuple(frames)


def make_table(samples: Samples, counts: Counts) -> Table:
    own: dict[Function | Arc, float] = {}
    cumulative: dict[Function | Arc, float] = {}
    matcher = Matcher(counts) if counts.calls else None
    arcs = set(counts.arcs)

    for stack, seconds in samples.stacks.items():
        stack = matcher.match(stack) if matcher else stack
        if not stack:
            continue
        steps: list[Arc] = list(zip((None, *stack), stack))
        arcs.update(steps)
        add(own, stack[-1], seconds)
        add(own, steps[-1], seconds)
        for function in set(stack):
            add(cumulative, function, seconds)
        for arc in set(steps):
            add(cumulative, arc, seconds)

    def times(key: Function | Arc) -> tuple[float, float]:
        return own.get(key, 0.0), cumulative.get(key, 0.0)

    table: Table = {}
    for arc in arcs:
        caller, function = arc
        row = table.setdefault(function, (counts.primitive_calls.get(function, 0),
                                          counts.calls.get(function, 0), *times(function), {}))
        if caller:
            row[4][caller] = counts.arcs.get(arc, 0), counts.primitive_arcs.get(arc, 0), *times(arc)
    return table or {PLACEHOLDER: (0, 0, 0.0, 0.0, {})}
