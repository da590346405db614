# SPDX-License-Identifier: GPL-2.0
"""The part of cProfile's interface that programs use."""
from __future__ import annotations

import marshal
import os
import sys

from .ledger import Counts
from .recording import DEFAULT_FREQUENCY, Recording
from .samples import Samples
from .table import Table, make_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Callable, TypeVar

    Returned = TypeVar("Returned")


class Result:
    """Samples and counts, as pstats takes them."""

    def __init__(self, cpu: bool, counted_meanwhile: bool) -> None:
        self.samples = Samples(cpu)
        self.counts = Counts()
        self.stats: Table = {}
        self.remarks = ["counting ran meanwhile, which inflates what is short and frequent; "
                        "python3 -m oprofile --twice keeps the two apart"] if counted_meanwhile else []

    def create_stats(self) -> None:
        """pstats.Stats(profile) calls this."""
        self.stats = make_table(self.samples, self.counts)

    def print_notes(self) -> None:
        for note in self.samples.notes() + self.counts.notes() + self.remarks:
            print("oprofile:", note, file=sys.stderr)

    def print_stats(self, sort: str | int = "cumulative") -> None:
        self.create_stats()
        import io
        import pstats
        stream = io.StringIO()
        pstats.Stats(self, stream=stream).strip_dirs().sort_stats(sort).print_stats()  # type: ignore
        table = stream.getvalue()
        if not self.counts.calls:
            table = table.replace("0 function calls", f"{self.samples.count} samples", 1)
        print(table, end="")
        self.print_notes()

    def dump_stats(self, file: str) -> None:
        self.create_stats()
        with open(file, "wb") as stream:
            marshal.dump(self.stats, stream)


class Profile(Result):
    """As cProfile.Profile. It counts only with calls=True, and leaves out waiting with cpu=True."""

    def __init__(self, *, calls: bool = False, cpu: bool = False,
                 frequency: int = DEFAULT_FREQUENCY) -> None:
        super().__init__(cpu, calls)
        self._calls = calls
        self._frequency = frequency
        self._recording: Recording | None = None
        self._ledger = -1

    def enable(self) -> None:
        """Takes a second or so, and so does disable(): keep both out of loops."""
        if self._recording:
            return
        recording = Recording(self._frequency, cpu=self.samples.cpu, built_ins=True,
                              by_thread=self._calls)
        try:
            if self._calls:
                from . import counts
                self._stop_counting = counts.stop
                self._ledger = counts.create_ledger()
            recording.resume()
            if self._calls:
                counts.start(self._ledger, calls=True, lines=False)
        except BaseException:
            self._close(recording)
            raise
        self._recording = recording

    def disable(self) -> None:
        recording, self._recording = self._recording, None
        if not recording:
            return
        try:
            if self._calls:
                self._stop_counting()
            if recording.is_open():
                recording.pause()
                if self._calls:
                    self.counts.add(self._ledger, {})
                self.samples.add(recording.finish(self.counts.threads), {})
        finally:
            self._close(recording)

    def _close(self, recording: Recording) -> None:
        recording.cancel()
        if self._ledger >= 0:
            os.close(self._ledger)
            self._ledger = -1

    def __enter__(self) -> Profile:
        self.enable()
        return self

    def __exit__(self, *exception: object) -> None:
        self.disable()

    def runcall(self, function: Callable[..., Returned], /, *args: Any, **kwargs: Any) -> Returned:
        self.enable()
        try:
            return function(*args, **kwargs)
        finally:
            self.disable()

    def runctx(self, code: str | CodeType, global_names: dict[str, Any],
               local_names: dict[str, Any]) -> Profile:
        self.runcall(exec, code, global_names, local_names)
        return self

    def run(self, code: str | CodeType) -> Profile:
        names = vars(sys.modules["__main__"])
        return self.runctx(code, names, names)

    def create_stats(self) -> None:
        self.disable()
        super().create_stats()


def runctx(statement: str, global_names: dict[str, Any], local_names: dict[str, Any],
           filename: str | None = None, sort: str | int = "cumulative", *,
           calls: bool = False, cpu: bool = False) -> None:
    """Profiles a statement, and prints the table or writes it to a file for pstats."""
    profile = Profile(calls=calls, cpu=cpu)
    # Outside the try: if the profiler cannot start, there is nothing to report.
    profile.enable()
    try:
        profile.runctx(statement, global_names, local_names)
    except SystemExit:
        pass
    finally:
        if filename:
            profile.dump_stats(filename)
        else:
            profile.print_stats(sort)


def run(statement: str, filename: str | None = None, sort: str | int = "cumulative", *,
        calls: bool = False, cpu: bool = False) -> None:
    """The same as runctx(), among the names of the main program."""
    names = vars(sys.modules["__main__"])
    runctx(statement, names, names, filename, sort, calls=calls, cpu=cpu)
