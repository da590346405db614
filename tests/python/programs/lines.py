# SPDX-License-Identifier: GPL-2.0
"""lines.py ROUNDS: two lines that cost 75 and 25."""
import builtins
import sys

profile = getattr(builtins, "profile", lambda function: function)
MANY, FEW = [1.5] * 30000, [1.5] * 10000


@profile
def work(rounds):
    for _ in range(rounds):
        sum(MANY)
        sum(FEW)


work(int(sys.argv[1]))
