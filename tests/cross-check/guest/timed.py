# SPDX-License-Identifier: GPL-2.0
"""Arithmetic in two functions, whose CPU times go beside the job's facts."""
import os
import time


def squares(count):
    total = 0
    for number in range(count):
        total = (total + number * number) % 1009


def digits(count):
    for number in range(count):
        str(number)


def work(count):
    lines = ""
    for function, rounds in (squares, count), (digits, count // 4):
        began = time.thread_time_ns()
        function(rounds)
        lines += f"{function.__name__} {time.thread_time_ns() - began}\n"
    with open(os.environ["FACTS"] + ".timed", "a") as times:
        times.write(lines)
