# SPDX-License-Identifier: GPL-2.0
"""The part of cProfile's interface that programs use."""
from __future__ import annotations

import marshal
import sys
import threading
from types import CodeType
from typing import TYPE_CHECKING, Any, Callable, TypeVar

from .recording import DEFAULT_FREQUENCY, Recording, native_stacks_are_cheap
from .samples import Samples
from .table import Table, make_table

if TYPE_CHECKING:
    from .counts import Calls, Hits

Result = TypeVar("Result")

# Fewer leave a share uncertain by more than five points.
FEW_SAMPLES = 400


class Sampler:
    """Samples between enable() and disable(), and runs a counter meanwhile if there is one."""

    def __init__(self, frequency: int, counter: Calls | Hits | None) -> None:
        self.samples = Samples()
        self._frequency = frequency
        self._counter = counter
        self._recording: Recording | None = None
        self._selection: list[str] = []

    def _options(self) -> list[str]:
        return ["--python"]

    def enable(self) -> None:
        """Takes a second or so, and so does disable(): keep both out of loops."""
        if self._recording:
            return
        recording = Recording(self._frequency, self._options())
        try:
            recording.resume()
            if self._counter:
                self._counter.start()
        except BaseException:
            recording.finish([])
            raise
        self._recording = recording

    def disable(self) -> None:
        recording, self._recording = self._recording, None
        if not recording:
            return
        try:
            if self._counter:
                self._counter.stop()
        finally:
            if not recording.is_inherited():
                recording.pause()
                self.samples.add(recording.finish(self._selection))

    def runcall(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
        self.enable()
        try:
            return function(*args, **kwargs)
        finally:
            self.disable()

    def print_notes(self) -> None:
        notes = [f"times are CPU time, from {self.samples.count} samples"]
        if self.samples.count < FEW_SAMPLES:
            notes[0] += ", which is few: run for longer, or sample more often"
        if self._counter:
            notes.append("counting ran meanwhile, which inflates what is short and frequent; "
                         "python3 -m oprofile --twice keeps the two apart")
        for note in notes + self.samples.warnings:
            print("oprofile:", note, file=sys.stderr)


class Profile(Sampler):
    """As cProfile.Profile. With calls=True, it counts, and keeps to the thread that enabled it."""

    def __init__(self, *, calls: bool = False, frequency: int = DEFAULT_FREQUENCY) -> None:
        self.calls: Calls | None = None
        self.stats: Table = {}
        if calls:
            from . import counts
            self.calls = counts.Calls()
        super().__init__(frequency, self.calls)
        self._has_one_thread = calls

    def keep_to_one_thread(self) -> None:
        """Leaves out the samples of threads other than the one that calls enable()."""
        self._has_one_thread = True

    def _options(self) -> list[str]:
        options = ["--python=also", *(["--callgraph"] if native_stacks_are_cheap() else [])]
        if self._has_one_thread:
            self._selection = [f"tid:{threading.get_native_id()}"]
            options.append("--separate-thread")
        return options

    def __enter__(self) -> Profile:
        self.enable()
        return self

    def __exit__(self, *exception: object) -> None:
        self.disable()

    def runctx(self, code: str | CodeType, global_names: dict[str, Any],
               local_names: dict[str, Any]) -> Profile:
        self.runcall(exec, code, global_names, local_names)
        return self

    def run(self, code: str | CodeType) -> Profile:
        names = vars(sys.modules["__main__"])
        return self.runctx(code, names, names)

    def create_stats(self) -> None:
        """pstats.Stats(profile) calls this."""
        self.disable()
        self.stats = make_table(self.samples, self.calls)

    def print_stats(self, sort: str | int = "cumulative") -> None:
        import pstats
        self.create_stats()
        if self.stats:
            pstats.Stats(self).strip_dirs().sort_stats(sort).print_stats()  # type: ignore
        self.print_notes()

    def dump_stats(self, file: str) -> None:
        self.create_stats()
        with open(file, "wb") as stream:
            marshal.dump(self.stats, stream)


def runctx(statement: str, global_names: dict[str, Any], local_names: dict[str, Any],
           filename: str | None = None, sort: str | int = "cumulative", *,
           calls: bool = False) -> None:
    """Profiles a statement, and prints the table or writes it to a file for pstats."""
    profile = Profile(calls=calls)
    profile.enable()
    try:
        exec(statement, global_names, local_names)
    except SystemExit:
        pass
    finally:
        profile.disable()
        if filename:
            profile.dump_stats(filename)
        else:
            profile.print_stats(sort)


def run(statement: str, filename: str | None = None, sort: str | int = "cumulative", *,
        calls: bool = False) -> None:
    """The same as runctx(), among the names of the main program."""
    names = vars(sys.modules["__main__"])
    runctx(statement, names, names, filename, sort, calls=calls)
