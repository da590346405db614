# SPDX-License-Identifier: GPL-2.0
"""service.py: works for ever in a thread, a generator and a coroutine."""
import asyncio
import selectors
import threading


def spin():
    for i in range(5000):
        i * i


def numbers():
    while True:
        yield spin()


def in_thread():
    for _ in numbers():
        pass


async def inner():
    spin()
    await asyncio.sleep(0)


async def outer():
    while True:
        await inner()


class LoopWithoutSockets(asyncio.SelectorEventLoop):
    """The board's kernel has none."""

    def _make_self_pipe(self):
        pass


threading.Thread(target=in_thread, daemon=True).start()
print("ready", flush=True)
LoopWithoutSockets(selectors.SelectSelector()).run_until_complete(outer())
