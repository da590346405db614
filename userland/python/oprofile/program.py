# SPDX-License-Identifier: GPL-2.0
"""Runs the program in an interpreter of its own, which supervisor.py has started."""
from __future__ import annotations

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

# For Pythons that the program starts: the ledger's path, and then what to gather.
VARIABLE = "OPROFILE_LEDGER"
STARTUP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")


def gather(path: str, *wanted: str) -> None:
    """Fills the ledger with any of "calls", "hits" and "inputs". "profile" supplies that name."""
    from . import counts
    # The path is in /proc, and its process may have ended and left its number to another.
    if not os.readlink(path).startswith("/memfd:oprofile "):
        raise FileNotFoundError(path)
    ledger = os.open(path, os.O_RDWR)
    if "profile" in wanted:
        from . import decorator
        decorator.supply(counts.choose if "hits" in wanted else lambda code: None)
    if "inputs" in wanted:
        from . import inputs
        inputs.watch()
    # Last, and the ledger stays open, since any further call would be counted.
    counts.start(ledger, calls="calls" in wanted, lines="hits" in wanted)


def join_parent() -> None:
    gather(*os.environ[VARIABLE].split())


def run_program(code: CodeType | None, name: str, switch: str, gathering: list[str]) -> None:
    """The interpreter then ends as usual: it waits for threads, and runs atexit's functions."""
    names = vars(sys.modules["__main__"])
    # With -P or -I, Python puts nothing first.
    if sys.path[0] == "":
        sys.path[0] = os.path.dirname(os.path.realpath(name)) if code else os.getcwd()
    if code:
        loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
        names.update(__file__=name, __cached__=None, __loader__=loader("__main__", name))
    else:
        import runpy
    begin(switch, gathering)
    if code:
        exec(code, names)
    else:
        # What python3 -m itself calls. run_module() would take __main__ away from threads that go on.
        runpy._run_module_as_main(name)  # type: ignore[attr-defined]


def begin(switch: str, gathering: list[str]) -> None:
    with open(switch, "wb", buffering=0) as file:
        file.write(b"1")
    if gathering:
        os.environ[VARIABLE] = " ".join(gathering)
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [STARTUP, os.getenv("PYTHONPATH")]))
        gather(*gathering)


def main() -> None:
    with open(int(sys.argv[1]), "rb") as plan:
        code, arguments, switch, gathering = marshal.loads(plan.read())
    sys.argv[:] = arguments
    run_program(code, arguments[0], switch, gathering)
