# SPDX-License-Identifier: GPL-2.0
"""events-in-kernel.py TABLES CORE: fails unless the kernel's tables for that core
hold each "NAME NUMBER" of the standard input, and there are some."""
import json
import pathlib
import sys

tables = pathlib.Path(sys.argv[1])


def events(directory):
    return [event for path in directory.glob("*.json") for event in json.loads(path.read_text())]


standard = {event["EventName"]: event for event in events(tables) if "EventCode" in event}
own = [standard.get(event.get("ArchStdEvent"), event) for event in events(tables / sys.argv[2])]
known = {f"{event['EventName']} {int(event['EventCode'], 16)}" for event in own if "EventCode" in event}
ours = set(sys.stdin.read().splitlines())
if not ours or ours - known:
    sys.exit(f"{sys.argv[2]} lacks {sorted(ours - known)}")
