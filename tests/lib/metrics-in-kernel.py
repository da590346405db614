#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""metrics-in-kernel.py LINUX FORMULAS: checks Arm's events and formulas against tools/perf/pmu-events."""
import json
import math
import random
import re
import subprocess
import sys
from pathlib import Path

LINUX = Path(sys.argv[1])
ARM = LINUX / "tools/perf/pmu-events/arch/arm64"
CORES = {"ca35": "cortex-a35", "ca53": "cortex-a53", "ca55": "cortex-a55", "ca72": "cortex-a57-a72",
         "ca76": "cortex-a76", "ca78": "cortex-a78", "nn1": "neoverse-n1", "nn2": "neoverse-n2-v2",
         "nv1": "neoverse-v1", "nv2": "neoverse-n2-v2"}


def entries(*paths: Path) -> list[dict]:
    return [entry for path in paths for entry in json.loads(path.read_text())]


def rows() -> list[list[str]]:
    text = subprocess.check_output(["cc", "-E", "-P", "-xc", "-DFORMULA(m,c,e,s)=[#m,c,e,s],", sys.argv[2]], text=True)
    return json.loads("[" + re.sub(r'"\s*"', "", text).rstrip(", \n") + "]")


def value(expression: str, counts: dict[str, float]) -> float:
    """With eight slots, and on no revision of the N2."""
    expression = re.sub(r"strcmp_cpuid_str\(\w+\)", "0", expression.replace("#slots", "8"))
    expression = expression.replace("instructions", "INST_RETIRED").replace("cpu_cycles", "cycles")
    expression = re.sub(r"\bcycles", "CPU_CYCLES", expression)
    return eval(re.sub(r"(?!if\b|else\b)\b[a-zA-Z]\w+",
                       lambda name: str(counts.setdefault(name[0].upper(), random.uniform(1, 2))), expression))


def check_formulas() -> list[str]:
    faults = []
    for metric, _, expression, source in rows():
        path = LINUX / source.removeprefix("derived from ")
        if not path.exists():
            faults.append(f"there is no {path}")
        elif not source.startswith("derived"):
            counts: dict[str, float] = {}
            theirs = [value(each["MetricExpr"], counts) for each in entries(path)
                      if each.get("MetricExpr") and "duration_time" not in each["MetricExpr"]]
            if not any(math.isclose(value(expression, counts), each) for each in theirs):
                faults.append(f"{source} has nothing like {metric}: {expression}")
    return faults


def check_numbers(core: str) -> list[str]:
    files = [ARM / "common-and-microarch.json", ARM / "recommended.json", *(ARM / "arm" / CORES[core]).glob("*.json")]
    numbers = {each["EventName"]: int(each["EventCode"], 16) for each in entries(*files) if "EventCode" in each}
    ophelp = ["ophelp", "-c", f"arm/armv8-{core}"]
    listed = subprocess.check_output(ophelp, text=True)
    used = {name for row in rows() for name in re.findall(r"[A-Z]\w+", row[2]) if f"\n{name}:" in listed}
    assert len(used) > 10
    return [f"{core}: {name} is not {numbers.get(name)}" for name in used
            if int(subprocess.check_output(ophelp + [name])) != numbers.get(name)]


sys.exit("\n".join(check_formulas() + [fault for core in CORES for fault in check_numbers(core)]) or None)
