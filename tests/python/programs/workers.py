# SPDX-License-Identifier: GPL-2.0
"""Naps once in each kind of worker, and three times in a thread that outlives the script."""
import builtins
import multiprocessing
import os
import subprocess
import sys
import threading
import time

profile = getattr(builtins, "profile", lambda function: function)


@profile
def nap(times):
    for _ in range(times):
        time.sleep(0.25)


@profile
def launch():
    worker = multiprocessing.get_context("fork").Process(target=nap, args=(1,))
    worker.start()
    return worker


if sys.argv[1:]:
    nap(1)
    sys.exit()
nap(1)
launch().join()
# The second ignores the environment, and so cannot be counted.
for options in [], ["-E"]:
    subprocess.run([sys.executable, *options, os.path.abspath(__file__), "child"], check=True)
threading.Thread(target=nap, args=(3,)).start()
