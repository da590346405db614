# SPDX-License-Identifier: GPL-2.0
"""For --twice: notes in the ledger what a run reads, so that two runs can be compared."""
from __future__ import annotations

import os
import stat
import sys

from . import _count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A note is an input's name, a NUL and its state. Nothing tells whether one in this state changed.
UNREPEATABLE = b"unrepeatable"
CONSTANT_DEVICES = b"/dev/null", b"/dev/zero"

# The state of each file before this run first opened it, or None if the run replaced it.
states: dict[bytes, bytes | None] = {}
noted: set[bytes] = set()


def note(name: bytes, state: bytes) -> None:
    if name not in noted:
        noted.add(name)
        _count.note_input(name + b"\0" + state)


def state_of(path: bytes) -> bytes:
    try:
        status = os.stat(path)
    except OSError:
        return b"missing"
    if stat.S_ISDIR(status.st_mode) or path in CONSTANT_DEVICES:
        return b"present"
    if not stat.S_ISREG(status.st_mode) or path.startswith((b"/proc/", b"/sys/")):
        return UNREPEATABLE
    return b"%d %d %d" % (status.st_ino, status.st_size, status.st_mtime_ns)


def on_open(name: Any, mode: object = None, flags: int = os.O_RDWR) -> None:
    path = os.path.abspath(os.fsencode(name))
    if path not in states:
        state = state_of(path)
        states[path] = None if flags & (os.O_TRUNC | os.O_EXCL) and state != UNREPEATABLE else state
    if flags & os.O_ACCMODE != os.O_WRONLY and (before := states[path]):
        note(path, before)


def on_listing(name: Any) -> None:
    path = os.path.join(os.path.abspath(os.fsencode(name or ".")), b"")
    if path not in states:
        # Set first, as our own listing comes here too.
        states[path] = None
        # Unlike that of bytes, a number's hash is the same in every process.
        note(path, b"%d" % hash(int.from_bytes(b"/".join(sorted(os.listdir(path))), "big")))


def on_event(event: str, arguments: tuple[Any, ...]) -> None:
    try:
        if event in ("open", "sqlite3.connect"):
            on_open(*arguments)
        # The search for modules lists the script's directory, where its results may go too.
        elif event in ("os.listdir", "os.scandir") and sys._getframe(1).f_code.co_name != "_fill_cache":
            on_listing(*arguments)
        elif event in ("socket.bind", "socket.connect", "socket.sendto"):
            note(b"a socket", UNREPEATABLE)
    except (OSError, TypeError, ValueError):
        pass  # A descriptor, or a bad name. An exception from here would reach the program.


def watch() -> None:
    sys.addaudithook(on_event)
