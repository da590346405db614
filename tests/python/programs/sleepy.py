# SPDX-License-Identifier: GPL-2.0
"""Waits for a sensor far longer than it computes."""
import builtins
import time

from stopwatch import run, timed

profile = getattr(builtins, "profile", lambda function: function)


def read_sensor():
    time.sleep(0.05)


def scale():
    return sum(i * i for i in range(10000))


@profile
def main():
    for _ in range(10):
        timed(read_sensor)
        timed(scale)


run(main)
