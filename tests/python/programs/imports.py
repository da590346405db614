# SPDX-License-Identifier: GPL-2.0
"""imports.py ROUNDS: imports what a profiler would be likely to have imported already."""
import sys

from stopwatch import run, timed


def load(*names):
    for name in names:
        __import__(name)


def for_options():
    load("argparse", "json", "re")


def for_processes():
    load("subprocess", "tempfile", "random", "shutil")


def for_reports():
    load("typing", "dataclasses", "pstats")


def main():
    at_start = set(sys.modules)
    for _ in range(int(sys.argv[1])):
        for name in set(sys.modules) - at_start:
            del sys.modules[name]
        for function in for_options, for_processes, for_reports:
            timed(function)


run(main)
