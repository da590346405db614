# SPDX-License-Identifier: GPL-2.0
"""A second of steady work, with one long step after which it leaves a mark."""
import time

SHUFFLED = [i * 7919 % 20011 for i in range(20011)]


def steady(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        sum(range(500))


def rebuild():
    table = [i * i for i in range(20000)] + sorted(SHUFFLED)
    return len(table)


steady(0.6)
rebuild()
with open("/dev/oprofile/mark", "w") as mark:
    mark.write("late")
steady(0.4)
