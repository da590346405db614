# SPDX-License-Identifier: GPL-2.0
"""chain.py ROUNDS: two chains of short calls, which share no function but the last."""
import sys


def leaf(n):
    total = 0
    for i in range(n):
        total += i * i
    return total


def left_key(n):
    return leaf(n)


def left_sorter(n):
    return sorted([n], key=left_key)


def left_generator(n):
    yield left_sorter(n)
    yield left_sorter(n)


def left(n):
    for _ in left_generator(n):
        pass


class Right:
    def __init__(self, n):
        self.value = self[n]

    def __getitem__(self, n):
        return rechts_über(n)


def rechts_über(n):
    try:
        right_raiser(n)
    except ValueError:
        pass


def right_raiser(n):
    raise ValueError(leaf(n))


def main(rounds):
    for _ in range(rounds):
        left(100)
        Right(100)


main(int(sys.argv[1]))
