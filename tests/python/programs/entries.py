# SPDX-License-Identifier: GPL-2.0
"""entries.py ROUNDS: C enters the evaluator again and again, at one depth and for two callers in turn.

The evaluator links a frame before it has set up all of it, so what the last entry left may show.
"""
import sys

ONE = [0]


def outer_key(n):
    return n


def inner_key(n):
    return n


def outer_generator():
    while True:
        yield


def inner_generator():
    while True:
        yield


def inner_calls():
    min(ONE, key=inner_key)


def inner_resumes(generator):
    next(generator)


def outer(rounds, outer_one, inner_one):
    for _ in range(rounds):
        min(ONE, key=outer_key)
        inner_calls()
        next(outer_one)
        inner_resumes(inner_one)


# Making and closing a generator run it too.
generators = outer_generator(), inner_generator()
outer(int(sys.argv[1]), *generators)
for each in generators:
    each.close()
