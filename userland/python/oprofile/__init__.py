# SPDX-License-Identifier: GPL-2.0
"""cProfile's and kernprof's interfaces, with times taken from OProfile's samples."""
from .profiles import Profile, run, runctx
from .recording import Error

__all__ = ["Error", "Profile", "run", "runctx"]
