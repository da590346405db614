# SPDX-License-Identifier: GPL-2.0
"""monte_carlo.py DARTS: estimates pi with many small calls."""
import builtins
import random
import sys

profile = getattr(builtins, "profile", lambda function: function)


def sample():
    x, y = random.random(), random.random()
    return x * x + y * y


def is_inside():
    return sample() <= 1


@profile
def compute_pi(darts):
    hits = 0
    for _ in range(darts):
        if is_inside():
            hits += 1
    return 4 * hits / darts


if __name__ == "__main__":
    random.seed(1)
    print(compute_pi(int(sys.argv[1])))
