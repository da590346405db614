# SPDX-License-Identifier: GPL-2.0
"""Stands in for the package's recorder, so that all else can be tested without a board."""
import os


def check_tools():
    pass


class Recording:
    switch = os.devnull
    current = None

    def __init__(self, frequency, **options):
        pass

    def pause(self):
        pass

    resume = cancel = pause

    def is_open(self):
        return True

    def finish(self, threads):
        return {"events": [{"period_ns": 1}], "functions": [], "stacks": [], "trust": {"warnings": [], "lost": 0}}
