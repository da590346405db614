# SPDX-License-Identifier: GPL-2.0
"""Two forked workers share some arithmetic."""
import multiprocessing
import os


def squares(count):
    total = 0
    for number in range(count):
        total = (total + number * number) % 1009
    return total


if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        os.system("/work/gate")
        pool.map(squares, [20000] * 24, chunksize=1)
