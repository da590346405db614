# SPDX-License-Identifier: GPL-2.0
"""claims.py FILE...: as a user who may not be able to read them, runs code that says it came from those files."""
import os
import sys

os.setuid(4321)
for path in sys.argv[1:]:
    exec(compile("for _ in range(30000): pass", path, "exec"))
