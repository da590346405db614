# SPDX-License-Identifier: GPL-2.0
"""hooked.py calls|lines DARTS: runs monte_carlo.py under a hook that does nothing."""
import random
import sys

import empty_hook
import monte_carlo

kind, darts = sys.argv[1:]
if sys.version_info < (3, 12):
    empty_hook.install(monte_carlo.compute_pi.__code__ if kind == "lines" else None)
else:
    monitoring, events, tool = sys.monitoring, sys.monitoring.events, sys.monitoring.PROFILER_ID
    calls = events.PY_START, events.PY_RETURN, events.CALL, events.C_RETURN, events.C_RAISE
    monitoring.use_tool_id(tool, "empty")
    for event in *calls, events.LINE:
        monitoring.register_callback(tool, event, empty_hook.callback)
    if kind == "lines":
        monitoring.set_local_events(tool, monte_carlo.compute_pi.__code__, events.LINE)
    else:
        monitoring.set_events(tool, sum(calls))
random.seed(1)
monte_carlo.compute_pi(int(darts))
