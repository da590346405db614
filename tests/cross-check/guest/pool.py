# SPDX-License-Identifier: GPL-2.0
"""Two forked workers share some arithmetic."""
import multiprocessing
import os

import timed

if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        os.system("/work/gate")
        rounds = int(os.environ["ROUNDS"])
        # One result for each worker: a thread of the pool spins until a result is read, for a
        # time that differs from run to run.
        pool.map(timed.work, [20000] * rounds, chunksize=rounds // 2)
    # Python's shutdown runs no Python code, and is no part of the work.
    os._exit(0)
