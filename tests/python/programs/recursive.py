# SPDX-License-Identifier: GPL-2.0
"""recursive.py N: recursion that is direct, mutual, and left by an exception."""
import builtins
import sys

profile = getattr(builtins, "profile", lambda function: function)


@profile
def fibonacci(n):
    if n < 2:
        return n
    return fibonacci(n - 1) + fibonacci(n - 2)


def is_even(n):
    return is_odd(n - 1) if n else {}.pop("missing")


def is_odd(n):
    return is_even(n - 1)


@profile
def main(n):
    while n % 4: n += 1  # noqa: E701
    try:
        is_even(n)
    except KeyError:
        print(max(range(n), key=fibonacci))


main(int(sys.argv[1]))
