# SPDX-License-Identifier: GPL-2.0
"""Lets a program time its own functions. It imports nothing that Python has not loaded."""
import time

seconds = {}


def timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    seconds[function.__name__] = seconds.get(function.__name__, 0) + time.perf_counter() - began


def run(main):
    timed(main)
    for name, total in seconds.items():
        print(name, total)


def burn(rounds):
    total = 0
    for i in range(rounds):
        total += i * i
