# SPDX-License-Identifier: GPL-2.0
"""Exact counts of calls and lines: connects _count's callbacks to the interpreter."""
from __future__ import annotations

import sys
import threading
from collections import Counter
from types import CodeType
from typing import Any, Optional

from .recording import Error
from .samples import BUILT_IN, Function, is_ours

try:
    from . import _count
except ImportError as error:
    raise Error(f'cannot count ({error}); run "make install-python" for this Python') from None

# The caller is None at the top.
Arc = tuple[Optional[Function], Function]

if sys.version_info >= (3, 12):
    EVENTS = sys.monitoring.events
    TOOL = sys.monitoring.PROFILER_ID
    CALL_EVENTS = {
        EVENTS.PY_START: _count.on_enter, EVENTS.PY_RESUME: _count.on_enter,
        EVENTS.PY_THROW: _count.on_enter, EVENTS.PY_RETURN: _count.on_leave,
        EVENTS.PY_YIELD: _count.on_leave, EVENTS.PY_UNWIND: _count.on_leave,
        EVENTS.CALL: _count.on_call, EVENTS.C_RETURN: _count.on_result,
        EVENTS.C_RAISE: _count.on_result,
    }
    LINE_EVENTS = {EVENTS.LINE: _count.on_line, EVENTS.JUMP: _count.on_jump}

    def connect(callbacks: dict[int, Any]) -> None:
        if other := sys.monitoring.get_tool(TOOL):
            raise Error(f"{other} is profiling this process; stop it first")
        sys.monitoring.use_tool_id(TOOL, "oprofile")
        for event, callback in callbacks.items():
            sys.monitoring.register_callback(TOOL, event, callback)

    def disconnect(callbacks: dict[int, Any]) -> None:
        sys.monitoring.set_events(TOOL, 0)
        for event in callbacks:
            sys.monitoring.register_callback(TOOL, event, None)
        sys.monitoring.free_tool_id(TOOL)


def function_of(code: CodeType) -> Function:
    return code.co_filename, code.co_firstlineno, code.co_name


def label(called: CodeType | tuple[type | None, str, object]) -> Function:
    """A built-in comes as the type that it was bound to, its name and its module's."""
    if isinstance(called, CodeType):
        return function_of(called)
    owner, name, module = called
    if owner is None:
        return BUILT_IN, 0, f"<{name}>" if module in (None, "builtins") else f"<{module}.{name}>"
    for base in owner.__mro__:
        if name in vars(base):
            return BUILT_IN, 0, repr(vars(base)[name])
    prefix = f"{module}." if isinstance(module, str) else ""
    return BUILT_IN, 0, f"<built-in method {prefix}{name}>"


class Calls:
    """Those of one thread. A call is primitive unless another like it is under way."""

    def __init__(self) -> None:
        self.calls: Counter[Function] = Counter()
        self.primitive_calls: Counter[Function] = Counter()
        self.arcs: Counter[Arc] = Counter()
        self.primitive_arcs: Counter[Arc] = Counter()

    def start(self) -> None:
        if sys.version_info >= (3, 12):
            connect(CALL_EVENTS)
            sys.monitoring.set_events(TOOL, sum(CALL_EVENTS))
        _count.start_calls()

    def stop(self) -> None:
        _count.stop()
        if sys.version_info >= (3, 12):
            disconnect(CALL_EVENTS)
        functions, arcs, _ = _count.take()
        for called, calls, primitive in functions:
            if not is_ours(function := label(called)):
                self.calls[function] += calls
                self.primitive_calls[function] += primitive
        for caller, called, calls, primitive in arcs:
            if not is_ours(function := label(called)):
                arc = label(caller) if caller and not is_ours(label(caller)) else None, function
                self.arcs[arc] += calls
                self.primitive_arcs[arc] += primitive


class Hits:
    """How often each line of the chosen functions began, in any thread."""

    def __init__(self) -> None:
        self.chosen: list[Function] = []
        self.hits: Counter[tuple[Function, int]] = Counter()

    def choose(self, code: CodeType) -> None:
        if function_of(code) not in self.chosen:
            self.chosen.append(function_of(code))
        _count.choose(code)
        if sys.version_info >= (3, 12):
            sys.monitoring.set_local_events(TOOL, code, sum(LINE_EVENTS))

    def start(self) -> None:
        if sys.version_info >= (3, 12):
            connect(LINE_EVENTS)
        else:
            threading.settrace(lambda *_: _count.start_lines())
        _count.start_lines()

    def stop(self) -> None:
        _count.stop()
        if sys.version_info >= (3, 12):
            disconnect(LINE_EVENTS)
        else:
            threading.settrace(None)  # type: ignore[arg-type]
        for code, line, hits in _count.take()[2]:
            self.hits[function_of(code), line] += hits
