# SPDX-License-Identifier: GPL-2.0
"""Profiles parts of itself, as a program written for cProfile would."""
import oprofile
from monte_carlo import compute_pi

oprofile.run("compute_pi(20000)", "/out/run.pstats")
with oprofile.Profile(calls=True) as profile:
    compute_pi(5000)
compute_pi(100)
profile.dump_stats("/out/with.pstats")
