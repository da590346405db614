# SPDX-License-Identifier: GPL-2.0
"""Computes, and then waits for a pipeline of other programs."""
import subprocess

from stopwatch import burn, run, timed


def parent_work():
    burn(300000)


def convert():
    subprocess.run("dd if=/dev/zero bs=1M count=2 2>/dev/null | gzip >/dev/null", shell=True, check=True)


def main():
    timed(parent_work)
    timed(convert)


run(main)
