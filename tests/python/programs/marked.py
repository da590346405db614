# SPDX-License-Identifier: GPL-2.0
"""The ways in which line_profiler 5 lets a program mark its functions."""
import builtins

from line_profiler import profile


@profile
def function():
    return 1


def unmarked():
    return 2


def added():
    return 3


@profile
class Shape:
    borrowed = staticmethod(unmarked)

    def method(self):
        return 4

    @property
    def area(self):
        return 5

    @classmethod
    def of_class(cls):
        return 6

    @staticmethod
    def static():
        return 7


profile(added)
with builtins.profile:
    for _ in range(3):
        function(), unmarked(), added(), Shape().method(), Shape().area, Shape.of_class(), Shape.static()
