# SPDX-License-Identifier: GPL-2.0
"""peer_hits.py OUTPUT SCRIPT ARG...: as kernprof -l.

line_profiler 4.0 counts a line once for each line that can follow it, and then reports only the
largest of those counts. Later versions add them up, and so does this.
"""
import builtins
import collections
import pickle
import runpy
import sys

import line_profiler

output, *sys.argv = sys.argv[1:]
profiler = builtins.profile = line_profiler.LineProfiler()
runpy.run_path(sys.argv[0], run_name="__main__")
stats = profiler.get_stats()
if getattr(line_profiler, "__version__", "").startswith("4.0."):
    for code, keys in profiler.code_hash_map.items():
        hits = collections.Counter()
        for key in set(keys):
            for entry in profiler.c_code_map[key].values():
                hits[entry["lineno"]] += entry["nhits"]
        function = code.co_filename, code.co_firstlineno, code.co_name
        stats.timings[function] = [(line, count, 0) for line, count in hits.items()]
with open(output, "wb") as stream:
    pickle.dump(stats, stream)
