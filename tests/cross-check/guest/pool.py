# SPDX-License-Identifier: GPL-2.0
"""Two forked workers share some arithmetic."""
import multiprocessing
import os

import timed

if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        os.system("/work/gate")
        pool.map(timed.work, [20000] * int(os.environ["ROUNDS"]), chunksize=1)
    # Python's shutdown runs no Python code, and is no part of the work.
    os._exit(0)
