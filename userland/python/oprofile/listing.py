# SPDX-License-Identifier: GPL-2.0
"""What kernprof gives: the listing, and the file that line_profiler reads."""
from __future__ import annotations

import inspect
import linecache
import pickle

from .ledger import Counts
from .samples import Function, Samples, as_recorded

UNIT = 1e-6
ROW = "{:>6} {:>9} {:>12} {:>8} {:>8}  {}"

# For each function, its lines that ran: number, hits, time in UNIT.
Timings = dict[Function, list[tuple[int, int, int]]]


def make_timings(samples: Samples, counts: Counts) -> Timings:
    return {function: [(line, hits, round(samples.lines.get((as_recorded(function), line), 0) / UNIT))
                       for line, hits in sorted(lines.items())]
            for function, lines in counts.hits.items()}


def dump_timings(timings: Timings, file: str) -> None:
    """A pickled call of line_profiler's class, which need not be installed here."""
    arguments = pickle.dumps((timings, UNIT), protocol=1).removesuffix(pickle.STOP)
    with open(file, "wb") as stream:
        stream.write(pickle.GLOBAL + b"line_profiler._line_profiler\nLineStats\n" + arguments +
                     pickle.REDUCE + pickle.STOP)


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\t" else "?" for c in text)


def print_function(function: Function, rows: list[tuple[int, int, int]]) -> None:
    file, first, name = function
    total = sum(time for _, _, time in rows)
    cells = {line: (hits, f"{time:.1f}", f"{time / hits:.1f}", f"{100 * time / (total or 1):.1f}")
             for line, hits, time in rows}
    source = dict(enumerate(inspect.getblock(linecache.getlines(file)[first - 1:]), first))
    header = ROW.format("Line #", "Hits", "Time", "Per Hit", "% Time", "Line Contents")

    print(f"Total time: {total * UNIT:g} s\nFile: {printable(file)}")
    print(f"Function: {printable(name)} at line {first}\n\n{header}\n{'=' * len(header)}")
    for line in sorted({*source, *cells}):
        print(ROW.format(line, *cells.get(line, ("",) * 4),
                         printable(source.get(line, "").rstrip())))
    print()


def print_timings(timings: Timings) -> None:
    print(f"Timer unit: {UNIT:g} s\n")
    for function, rows in sorted(timings.items()):
        print_function(function, rows)
