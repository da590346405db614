# SPDX-License-Identifier: GPL-2.0
"""gil.py SECONDS: three named threads compute for that long, and a fourth waits for a lock."""
import sys
import threading
import time


class Sensor(threading.Thread):
    def __init__(self, name: str) -> None:
        self.port = "/dev/ttyS1"
        super().__init__(name=name, daemon=True)

    def run(self) -> None:
        # This gives the instance a dictionary of its own.
        vars(self)
        threading.Event().wait()


def crunch() -> None:
    while time.monotonic() < end:
        for i in range(1000):
            i * i


end = time.monotonic() + float(sys.argv[1])
Sensor("Fühler").start()
for number in 1, 2, 3:
    threading.Thread(target=crunch, name=f"cruncher-of-numbers-{number}").start()
