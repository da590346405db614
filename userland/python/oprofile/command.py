# SPDX-License-Identifier: GPL-2.0
"""The command line, with cProfile's options and kernprof's."""
from __future__ import annotations

import argparse
import contextlib
import os
import pstats
import sys
from types import CodeType
from typing import Mapping

from . import recording
from .profiles import Result
from .recording import DEFAULT_FREQUENCY, Error
from .supervisor import Supervisor, exit_like

# As operf's.
FAILED = 125


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m oprofile", allow_abbrev=False,
        description="Profiles a Python program. Times come from samples.")
    add = parser.add_argument
    add("-o", "--outfile", metavar="FILE", help="save the result for pstats or line_profiler")
    add("-s", "--sort", metavar="KEY", default="cumulative",
        choices=sorted(pstats.Stats.sort_arg_dict_default),
        help="order the table by one of pstats' keys (cumulative)")
    counting = parser.add_mutually_exclusive_group()
    counting.add_argument("--calls", action="store_true", help="count calls exactly")
    counting.add_argument("-l", "--line-by-line", action="store_true",
                          help="count and time the lines of functions marked @profile")
    add("--cpu", action="store_true", help="measure CPU time, and not elapsed time")
    add("-v", "--view", action="store_true", help="print the result as well as saving it")
    add("--twice", action="store_true", help="count in a run of its own, to keep the times true")
    add("-F", "--frequency", metavar="HZ", type=int, default=DEFAULT_FREQUENCY,
        help=f"samples a second ({DEFAULT_FREQUENCY})")
    add("-m", dest="is_module", action="store_true", help="the program is a module")
    add("program")
    add("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.twice and not options.calls and not options.line_by_line:
        parser.error("--twice goes with --calls or -l")
    return options


class Program:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._supervisor = Supervisor()
        self._code: CodeType | None = None
        self._aliases: dict[str, str] = {}
        if not options.is_module:
            with open(options.program, "rb") as script:
                self._code = compile(script.read(), options.program, "exec", dont_inherit=True)
            # A worker that multiprocessing spawns loads the script by its full path.
            self._aliases[os.path.abspath(options.program)] = options.program

    def run(self, counting: bool, redirections: Mapping[int, int]) -> tuple[int, Result]:
        options = self._options
        wanted = [word for word, is_wanted in (
            ("calls", counting and options.calls), ("hits", counting and options.line_by_line),
            ("profile", options.line_by_line), ("inputs", options.twice)) if is_wanted]
        result = Result(options.cpu, counting)
        with contextlib.ExitStack() as stack:
            if wanted:
                from .counts import create_ledger
                ledger = create_ledger()
                stack.callback(os.close, ledger)
                wanted.insert(0, f"/proc/{os.getpid()}/fd/{ledger}")
            sampler = recording.Recording(options.frequency, cpu=options.cpu, by_thread=counting,
                                          built_ins=not options.line_by_line)
            stack.callback(sampler.cancel)
            status = self._supervisor.run(
                (self._code, [options.program, *options.arguments], sampler.switch, wanted),
                redirections)
            sampler.pause()
            if wanted:
                result.counts.add(ledger, self._aliases)
            result.samples.add(sampler.finish(result.counts.threads), self._aliases)
        return status, result

    def run_twice(self) -> tuple[int, Result]:
        """The first run is sampled too, so that its counts have times if the second is unlike it."""
        from .twice import StandardInput, difference
        # Or only the first run would compile the modules.
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
        # Before there is another thread to take them.
        self._supervisor.block_signals()
        stdin = StandardInput()
        with stdin.for_run(is_first=True) as fd, open(os.devnull, "wb") as nowhere:
            first_status, first = self.run(True, {0: fd, 1: nowhere.fileno(), 2: nowhere.fileno()})
        if self._supervisor.was_told_to_stop:
            status, reason = first_status, "it was interrupted"
        else:
            with stdin.for_run(is_first=False) as fd:
                status, second = self.run(False, {0: fd})
            unlike = difference(first, second)
            if status == first_status and not unlike and not self._supervisor.was_told_to_stop:
                second.counts = first.counts
                return status, second
            reason = unlike or "the two runs ended differently"
        first.remarks = [f"the times are the counting run's, and so inflated, because {reason}"]
        return status, first


def report_functions(options: argparse.Namespace, result: Result) -> None:
    if not options.calls:
        result.remarks.append("ncalls is 0 because nothing was counted; --calls counts")
    if options.outfile:
        result.dump_stats(options.outfile)
    if options.view or not options.outfile:
        result.print_stats(options.sort)
    else:
        result.print_notes()


def report_lines(options: argparse.Namespace, result: Result) -> None:
    from . import listing
    timings = listing.make_timings(result.samples, result.counts)
    if not timings:
        result.remarks.append("no function is marked with @profile")
    listing.dump_timings(timings, options.outfile)
    print("Wrote profile results to", options.outfile)
    if options.view:
        listing.print_timings(timings)
    result.print_notes()


def check_writable(file: str) -> None:
    """Before the run, which may be long. What the file holds stays until there is a result."""
    if os.path.lexists(file):
        open(file, "ab").close()
    else:
        open(file, "xb").close()
        os.remove(file)


def profile(options: argparse.Namespace) -> int:
    recording.check_tools()
    program = Program(options)
    if options.outfile:
        check_writable(options.outfile)
    if options.twice:
        status, result = program.run_twice()
    else:
        status, result = program.run(options.calls or options.line_by_line, {})
    with contextlib.suppress(BrokenPipeError):
        (report_lines if options.line_by_line else report_functions)(options, result)
        print(end="", flush=True)
    return status


def main() -> None:
    options = parse_arguments()
    if options.line_by_line and not options.outfile:
        options.outfile = os.path.basename(options.program) + ".lprof"
    try:
        exit_like(profile(options))
    except OSError as error:
        print(f"oprofile: {error.filename or 'error'}: {error.strerror}", file=sys.stderr)
    except Error as error:
        print("oprofile:", error, file=sys.stderr)
    sys.exit(FAILED)
