# SPDX-License-Identifier: GPL-2.0
"""julia.py WIDTH: a Julia set, with a decorated function."""
import builtins
import functools
import sys

profile = getattr(builtins, "profile", lambda function: function)


def announced(function):
    @functools.wraps(function)
    def announce(*arguments):
        print(function.__name__)
        return function(*arguments)
    return announce


@announced
@profile
def escape_times(points, limit):
    times = []
    for z in points:
        n = 0
        while abs(z) < 2 and n < limit:
            z = z * z + complex(-0.62772, -0.42193)
            n += 1
        times.append(n)
    return times


def grid(width):
    for y in range(width):
        yield from (complex(3.6 * x / width - 1.8, 3.6 * y / width - 1.8) for x in range(width))


print(sum(escape_times(list(grid(int(sys.argv[1]))), 300)))
