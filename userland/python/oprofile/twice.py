# SPDX-License-Identifier: GPL-2.0
"""For --twice: gives two runs the same standard input, and tells whether they were alike."""
from __future__ import annotations

import contextlib
import os
import select
import tempfile
import threading
from typing import Iterator

from .inputs import UNREPEATABLE
from .listing import printable
from .profiles import Result
from .recording import Error
from .samples import BUILT_IN, Function, Samples, add

STDIN = 0
# Counting inflates a function's time, but one with this much cannot go unseen without it.
TELLING_SHARE = 0.1
TELLING_SAMPLES = 50


def is_in_background() -> bool:
    """Reading the terminal would then stop the job."""
    try:
        return os.tcgetpgrp(STDIN) != os.getpgrp()
    except OSError:
        return False


class StandardInput:
    """A file is rewound. What comes from a pipe or a terminal is kept, and sent again."""

    def __init__(self) -> None:
        self._start: int | None = None
        with contextlib.suppress(OSError):
            self._start = os.lseek(STDIN, 0, os.SEEK_CUR)
        self._kept = tempfile.TemporaryFile(buffering=0)
        self._has_ended = False
        self._failure: OSError | None = None

    @contextlib.contextmanager
    def for_run(self, is_first: bool) -> Iterator[int]:
        if self._start is not None:
            os.lseek(STDIN, self._start, os.SEEK_SET)
        if self._start is not None or not (is_first or self._kept.tell() or self._has_ended):
            yield STDIN
            return
        its_input, our_output = os.pipe()
        run_ended, end_run = os.pipe()
        feeder = threading.Thread(target=self._feed, args=(our_output, run_ended, is_first))
        feeder.start()
        try:
            yield its_input
        finally:
            os.close(end_run)
            feeder.join()
            os.close(its_input)
            os.close(run_ended)
        if self._failure:
            raise Error(f"--twice cannot keep the standard input: {self._failure.strerror}")

    def _pieces(self, run_ended: int, keeps: bool) -> Iterator[bytes]:
        """Each fits in a pipe that has room, so that no write blocks."""
        self._kept.seek(0)
        yield from iter(lambda: self._kept.read(select.PIPE_BUF) or b"", b"")
        while not self._has_ended and run_ended not in select.select([STDIN, run_ended], [], [])[0]:
            if is_in_background():
                select.select([run_ended], [], [], 0.1)
                continue
            piece = rest = os.read(STDIN, select.PIPE_BUF)
            self._has_ended = not piece
            while keeps and rest:
                rest = rest[self._kept.write(rest):]
            yield piece

    def _feed(self, output: int, run_ended: int, keeps: bool) -> None:
        try:
            for piece in self._pieces(run_ended, keeps):
                if select.select([run_ended], [output], [])[0]:
                    break
                os.write(output, piece)
        except OSError as error:
            self._failure = error
        finally:
            os.close(output)


def shares(samples: Samples) -> dict[Function, float]:
    total = sum(samples.stacks.values())
    found: dict[Function, float] = {}
    for stack, seconds in samples.stacks.items():
        for function in set(stack):
            if function[0] != BUILT_IN:
                add(found, function, seconds / total)
    return found


def difference(first: Result, second: Result) -> str | None:
    """Why the first run's counts may not go with the second's times."""
    for note in sorted(first.counts.inputs | second.counts.inputs):
        name, _, state = note.partition(b"\0")
        if state == UNREPEATABLE:
            return f"the program reads {printable(os.fsdecode(name))}, which cannot be replayed"
        if note not in first.counts.inputs or note not in second.counts.inputs:
            return f"{printable(os.fsdecode(name))} was not the same for both runs"
    # Clocks, random numbers, child processes and C libraries give input that is not noted.
    for one, other in (first.samples, second.samples), (second.samples, first.samples):
        seen = shares(other)
        for function, share in shares(one).items():
            if function not in seen and share >= max(TELLING_SHARE, TELLING_SAMPLES / one.count):
                return f"only one run spent time in {printable(function[2])}"
    return None
