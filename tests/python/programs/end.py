# SPDX-License-Identifier: GPL-2.0
"""end.py HOW...: naps, and then ends in those ways."""
import os
import signal
import sys
import time


def nap():
    time.sleep(0.25)


def fail():
    raise ValueError("boom")


WAYS = {
    "raise": fail,
    "exit": lambda: sys.exit(3),
    "_exit": lambda: os._exit(4),
    "term": lambda: os.kill(os.getpid(), signal.SIGTERM),
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    # As if the command had been sent it.
    "stop": lambda: os.kill(os.getppid(), signal.SIGTERM) or time.sleep(1000),
    "exec": lambda: os.execvp("false", ["false"]),
    "setuid": lambda: os.setuid(65534),
}

nap()
for how in sys.argv[1:]:
    WAYS[how]()
