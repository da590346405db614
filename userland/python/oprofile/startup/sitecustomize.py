# SPDX-License-Identifier: GPL-2.0
"""PYTHONPATH brings this to each Python that the program starts, so that its workers are counted.

That may be any version of Python, with or without the package.
"""
import os
import sys

here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [path for path in sys.path if path != here]

# The system may have a module of this name too.
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    pass
finally:
    sys.modules.setdefault(__name__, this)

try:
    from oprofile.program import join_parent
    join_parent()
except Exception:
    pass  # Then it is not counted, and its samples are left out too.
