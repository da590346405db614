# SPDX-License-Identifier: GPL-2.0
"""Spends its time in built-ins: the interpreter's own, and one that calls a library."""
import hashlib
import json
import re
import zlib

from stopwatch import run, timed

TEXT = json.dumps([{"a": i, "b": str(i)} for i in range(3000)])
BYTES = TEXT.encode()
PATTERN = re.compile(r'"b": "(\d+)9"')


def main():
    for _ in range(10):
        timed(json.loads, TEXT)
        timed(PATTERN.findall, TEXT)
        timed(hashlib.sha256, BYTES)
        timed(zlib.compress, BYTES)
        timed(sorted, TEXT[:20000])


run(main)
