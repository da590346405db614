# SPDX-License-Identifier: GPL-2.0
"""cProfile's and kernprof's interfaces, with times taken from OProfile's samples."""
# A module that we had imported would cost the program nothing, and so be missing from its profile.
# So whatever runs in the program's process imports, up to the end of the recording, only what
# Python loads as it starts. That excludes typing, and so each file has its own TYPE_CHECKING.
from .profiles import Profile, run, runctx
from .recording import Error

__all__ = ["Error", "Profile", "run", "runctx"]
