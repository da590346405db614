# SPDX-License-Identifier: GPL-2.0
"""Reads the counts that _count keeps in shared memory. ledger.h has the layout."""
from __future__ import annotations

import os
import sys

from .samples import ENTRY_POINTS, Function, add, is_ours

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator, Mapping, Optional

    # The caller is None at the top.
    Arc = tuple[Optional[Function], Function]

FUNCTION, CALLS, HITS, CHOSEN, THREAD, INPUT = range(1, 7)
HEADER_SIZE = 8
ENTRY_SIZE = 16
ALIGNMENT = 8
COUNTS_SIZE = 24


def read_entries(data: bytes) -> Iterator[tuple[int, int, int, int, bytes]]:
    """Each one's offset, kind, subject, detail and body. Raises ValueError at one that is damaged."""
    offset = HEADER_SIZE
    while offset + ENTRY_SIZE <= len(data):
        size, kind, subject, detail = memoryview(data)[offset:offset + ENTRY_SIZE].cast("I")
        if size and (size % ALIGNMENT or size < ENTRY_SIZE + (COUNTS_SIZE if kind in (CALLS, HITS) else 0)
                     or offset + size > len(data)):
            raise ValueError(offset)
        # A writer that was killed leaves zeros.
        if size:
            yield offset, kind, subject, detail, data[offset + ENTRY_SIZE:offset + size]
        offset += size or ALIGNMENT


class Counts:
    """Those of all threads. A call is primitive unless another like it is under way."""

    def __init__(self) -> None:
        self.calls: dict[Function, int] = {}
        self.primitive_calls: dict[Function, int] = {}
        self.arcs: dict[Arc, int] = {}
        self.primitive_arcs: dict[Arc, int] = {}
        # For each function that is marked, how often each of its lines began.
        self.hits: dict[Function, dict[int, int]] = {}
        self.threads: set[int] = set()
        self.inputs: set[bytes] = set()
        self.is_complete = True
        self.is_damaged = False

    def add(self, ledger: int, aliases: Mapping[str, str]) -> None:
        """A file that aliases has is known by the name that it gives."""
        used, is_incomplete = memoryview(os.pread(ledger, HEADER_SIZE, 0).ljust(HEADER_SIZE, b"\0")).cast("I")
        self.is_complete &= not is_incomplete
        try:
            self._add_entries(os.pread(ledger, min(HEADER_SIZE + used, os.fstat(ledger).st_size), 0), aliases)
        except ValueError:
            self.is_damaged = True

    def _add_entries(self, data: bytes, aliases: Mapping[str, str]) -> None:
        functions: dict[int, Function] = {}
        ours: set[int] = set()
        for offset, kind, subject, detail, body in read_entries(data):
            if kind == FUNCTION:
                name, _, file = body[:detail].decode(errors="surrogatepass").partition("\n")
                if not is_ours(function := (aliases.get(file, file), subject, name)):
                    functions[offset] = function
                elif name not in ENTRY_POINTS:
                    ours.add(offset)
            elif kind == THREAD:
                self.threads.add(subject)
            elif kind == INPUT:
                self.inputs.add(body[:detail])
            elif subject not in functions:
                continue
            elif kind == CALLS and detail not in ours:
                counts = memoryview(body[:COUNTS_SIZE]).cast("Q")
                self._add_calls((functions.get(detail), functions[subject]), *counts)
            elif kind == CHOSEN:
                self.hits.setdefault(functions[subject], {})
            elif kind == HITS and (hits := int.from_bytes(body[:8], sys.byteorder)):
                add(self.hits.setdefault(functions[subject], {}), detail, hits)

    def _add_calls(self, arc: Arc, calls: int, primitive_for_caller: int, primitive: int) -> None:
        add(self.calls, arc[1], calls)
        add(self.primitive_calls, arc[1], primitive)
        add(self.arcs, arc, calls)
        add(self.primitive_arcs, arc, primitive_for_caller)

    def notes(self) -> list[str]:
        if self.is_damaged:
            return ["the program wrote over its counts, so some are wrong or missing"]
        return [] if self.is_complete else ["the memory for counts ran out, so some are too low"]
