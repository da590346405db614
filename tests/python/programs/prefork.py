# SPDX-License-Identifier: GPL-2.0
"""prefork.py: a parent that only waits, and a worker that spends 75% of its time in render()."""
import os


def render() -> None:
    for i in range(3000):
        i * i


def parse() -> None:
    for i in range(1000):
        i * i


def serve(parent: int) -> None:
    print("ready", flush=True)
    while os.getppid() == parent:
        render()
        parse()


parent = os.getpid()
if os.fork():
    os.wait()
else:
    serve(parent)
