# SPDX-License-Identifier: GPL-2.0
"""records.py ROUNDS: builds, encodes, searches and sorts records."""

import json
import re
import sys

for _ in range(int(sys.argv[1])):
    records = [{"id": i, "name": f"item-{i * 7919 % 1021:x}"} for i in range(500)]
    text = json.dumps(sorted(records, key=lambda record: record["name"].upper()))
    assert sum(int(n) for n in re.findall(r"\d+", text)) > len(json.loads(text))
