# SPDX-License-Identifier: GPL-2.0
"""operf --paused python3 region.py: only the compression is profiled."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ENABLE = Path("/dev/oprofile/enable")


@contextmanager
def profiled() -> Iterator[None]:
    ENABLE.write_text("1")
    try:
        yield
    finally:
        ENABLE.write_text("0")


text = " ".join(str(n * n) for n in range(50_000)).encode()
with profiled():
    packed = zlib.compress(text)
total = sum(byte for byte in text)
print(len(packed), total)
