# SPDX-License-Identifier: GPL-2.0
"""Profiles parts of itself, as a program written for cProfile would."""
import os
import pstats
import time

import oprofile
from monte_carlo import compute_pi

with oprofile.Profile(calls=True, cpu=True) as profile:
    pass
pstats.Stats(profile)

oprofile.run("compute_pi(20000)", "/out/run.pstats")

os.chmod("/out", 0o777)
with oprofile.Profile(calls=True) as profile:
    compute_pi(5000)
    os.setuid(65534)
    time.sleep(0.25)
compute_pi(100)
profile.dump_stats("/out/with.pstats")
