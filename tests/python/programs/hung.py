# SPDX-License-Identifier: GPL-2.0
"""Two threads take two locks in opposite orders, and hang. With an argument, in a second mapping's shadow."""
import mmap
import sys
import threading

ledger, journal = threading.Lock(), threading.Lock()
both_hold_one = threading.Barrier(2)


def post_entry() -> None:
    with ledger:
        both_hold_one.wait()
        journal.acquire()  # stuck in post_entry


def roll_journal() -> None:
    with journal:
        both_hold_one.wait()
        ledger.acquire()  # stuck in roll_journal


def map_libpython_again() -> list[mmap.mmap]:
    """As libffi does for its trampolines; and then more mappings than one step of a search passes."""
    path = next(row.split()[-1] for row in open("/proc/self/maps") if "libpython" in row)
    with open(path, "rb") as library:
        return [mmap.mmap(library.fileno(), 0x80000, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_EXEC,
                          offset=0x200000) for _ in range(100)]


mappings = map_libpython_again() if sys.argv[1:] else []
threading.Thread(target=roll_journal, name="journal-roller-number-1").start()
print("ready", flush=True)
post_entry()
