# SPDX-License-Identifier: GPL-2.0
"""deep.py ROUNDS: works 12 frames deep."""
import sys


def work(rounds):
    for i in range(rounds):
        i * i


def descend(depth, rounds):
    return descend(depth - 1, rounds) if depth else work(rounds)


descend(9, int(sys.argv[1]))
