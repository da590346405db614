# SPDX-License-Identifier: GPL-2.0
"""aio.py ROUNDS LISTENERS: query_db has 75% of handle's time, query_cache 5% and write_log 20%.

With no rounds, it listens for ever.
"""
import asyncio
import sys
import time
from typing import AsyncIterator


async def query_db() -> None:
    await asyncio.sleep(0.15)


async def query_cache() -> None:
    await asyncio.sleep(0.01)


def write_log() -> None:
    time.sleep(0.04)


async def handle() -> None:
    await query_db()
    await query_cache()
    write_log()


async def messages() -> AsyncIterator[None]:
    await asyncio.Event().wait()
    yield


async def listen() -> None:
    async for _ in messages():
        pass


async def main(rounds: int, nr_listeners: int) -> None:
    listeners = [asyncio.create_task(listen()) for _ in range(nr_listeners)]
    for _ in range(rounds):
        await handle()
    print(len(listeners), "still listen", flush=True)
    if not rounds:
        await listen()


# One board's kernel has no sockets.
for name in "_make_self_pipe", "_close_self_pipe", "_write_to_self":
    setattr(asyncio.SelectorEventLoop, name, lambda loop: None)
asyncio.run(main(int(sys.argv[1]), int(sys.argv[2])))
