# SPDX-License-Identifier: GPL-2.0
"""forked.py ROUNDS: a child, which never touches its functions' names, does 75% of the work."""
import os
import sys


def in_parent(rounds: int) -> None:
    x = 1
    for _ in range(rounds):
        x = x * 75 % 65537


def in_child(rounds: int) -> None:
    x = 1
    for _ in range(rounds):
        x = x * 75 % 65537


in_parent(int(sys.argv[1]))
if os.fork():
    os.wait()
else:
    in_child(3 * int(sys.argv[1]))
    os._exit(0)
