# SPDX-License-Identifier: GPL-2.0
"""Exact counts of calls and lines: connects _count's callbacks to the interpreter."""
from __future__ import annotations

import _thread
import os
import sys

from .recording import Error

try:
    from . import _count
except ImportError as error:
    raise Error(f'cannot count ({error}); run "make install-python" for this Python') from None

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

# Only the part that is used takes memory.
MAX_LEDGER_SIZE = 64 << 20
LEDGER_SHARE_OF_MEMORY = 16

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

    def connect(calls: bool) -> None:
        if other := sys.monitoring.get_tool(TOOL):
            raise Error(f"{other} is profiling this process; stop it first")
        sys.monitoring.use_tool_id(TOOL, "oprofile")
        for event, callback in {**CALL_EVENTS, **LINE_EVENTS}.items():
            sys.monitoring.register_callback(TOOL, event, callback)
        sys.monitoring.set_events(TOOL, sum(CALL_EVENTS) if calls else 0)

    def disconnect() -> None:
        sys.monitoring.set_events(TOOL, 0)
        for event in *CALL_EVENTS, *LINE_EVENTS:
            sys.monitoring.register_callback(TOOL, event, None)
        sys.monitoring.free_tool_id(TOOL)
else:
    start_plain_thread = _thread.start_new_thread
    start_counted_thread = _count.hook_new_threads(start_plain_thread)

    def set_thread_starter(starter: object) -> None:
        """Each thread has its own hooks. threading.setprofile() would mean importing threading."""
        vars(_thread)["start_new_thread"] = starter
        if threading := sys.modules.get("threading"):
            vars(threading)["_start_new_thread"] = starter

    def connect(calls: bool) -> None:
        set_thread_starter(start_counted_thread)

    def disconnect() -> None:
        set_thread_starter(start_plain_thread)


def create_ledger() -> int:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    try:
        return _count.create_ledger(min(MAX_LEDGER_SIZE, memory // LEDGER_SHARE_OF_MEMORY))
    except OSError as error:
        raise Error(f"cannot count: memfd_create(): {error.strerror}") from None


def start(ledger: int, *, calls: bool, lines: bool) -> None:
    """In this thread, and in the threads and forks that follow; from 3.12, in all threads."""
    if calls or lines:
        connect(calls)
    _count.start(ledger, calls, lines)


def stop() -> None:
    _count.stop()
    disconnect()


def choose(code: CodeType) -> None:
    """Has its lines counted."""
    _count.choose(code)
    if sys.version_info >= (3, 12):
        sys.monitoring.set_local_events(TOOL, code, sum(LINE_EVENTS))
