#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""ledger.py SEED RUNS: a profiled program can write anything over its counts, and none of it may raise."""
import os
import random
import struct
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.join(os.path.dirname(__file__), "../../userland/python"))
from oprofile import ledger  # noqa: E402

NUMBERS = 0, 1, 2, 3, 7, 8, 15, 16, 17, 24, 40, 0x7fffffff, 0xffffffff


def entry(kind: int, subject: int, detail: int, body: bytes = b"") -> bytes:
    body += bytes(-len(body) % ledger.ALIGNMENT)
    return struct.pack("4I", ledger.ENTRY_SIZE + len(body), kind, subject, detail) + body


def sound_ledger() -> bytes:
    text, counts, function = "wörk\n/a.py".encode(), struct.pack("3Q", 5, 4, 3), ledger.HEADER_SIZE
    entries = b"".join([
        entry(ledger.FUNCTION, 1, len(text), text), entry(ledger.CALLS, function, 0, counts),
        entry(ledger.CHOSEN, function, 0), entry(ledger.HITS, function, 2, counts),
        entry(ledger.THREAD, 7, 0), entry(ledger.INPUT, 0, len(text), text)])
    return struct.pack("2I", len(entries), 0) + entries


def damage(data: bytearray, chance: random.Random) -> bytearray:
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data))
        if chance.random() < 0.5:
            data[at] = chance.randrange(256)
        else:
            struct.pack_into("I", data, at - at % 4, chance.choice(NUMBERS))
    return data[:chance.randrange(len(data))] if chance.random() < 0.1 else data


def read(data: bytes) -> ledger.Counts:
    counts = ledger.Counts()
    with open(os.memfd_create("ledger"), "wb", buffering=0) as file:
        file.write(data)
        counts.add(file.fileno(), {})
    return counts


def main(seed: int, runs: int) -> None:
    sound = read(sound_ledger())
    assert sound.calls == {("/a.py", 1, "wörk"): 5} and not sound.notes()
    chance = random.Random(seed)
    noticed = sum(bool(read(damage(bytearray(sound_ledger()), chance)).notes()) for _ in range(runs))
    assert noticed
    print(f"Done {runs} runs")


main(*map(int, sys.argv[1:]))
