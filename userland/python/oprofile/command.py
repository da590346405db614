# SPDX-License-Identifier: GPL-2.0
"""The command line, with cProfile's options and kernprof's."""
from __future__ import annotations

import argparse
import builtins
import contextlib
import importlib.machinery
import os
import pickle
import pstats
import runpy
import sys
import tempfile
import types
from typing import TYPE_CHECKING, Callable, TypeVar

from . import listing
from .profiles import Profile, Sampler
from .recording import DEFAULT_FREQUENCY, Error, check_tools

if TYPE_CHECKING:
    from .counts import Calls, Hits

Counted = TypeVar("Counted", "Calls", "Hits")
Program = Callable[[], object]

# As operf's.
FAILED = 125


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m oprofile", allow_abbrev=False,
        description="Profiles a Python program. Times are CPU time, and come from samples.")
    add = parser.add_argument
    add("-o", "--outfile", metavar="FILE", help="save the result for pstats or line_profiler")
    add("-s", "--sort", metavar="KEY", default="cumulative",
        choices=sorted(pstats.Stats.sort_arg_dict_default),
        help="order the table by one of pstats' keys (cumulative)")
    counting = parser.add_mutually_exclusive_group()
    counting.add_argument("--calls", action="store_true", help="count calls exactly")
    counting.add_argument("-l", "--line-by-line", action="store_true",
                          help="count and time the lines of functions marked @profile")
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
    if options.frequency < 1:
        parser.error("--frequency must be at least 1")
    return options


def load_program(options: argparse.Namespace) -> Program:
    name = options.program
    sys.argv[:] = [name, *options.arguments]
    if options.is_module:
        return lambda: runpy.run_module(name, run_name="__main__", alter_sys=True)
    with open(name, "rb") as script:
        code = compile(script.read(), name, "exec", dont_inherit=True)
    sys.path[0] = os.path.dirname(os.path.realpath(name))
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = name
    module.__loader__ = importlib.machinery.SourceFileLoader("__main__", name)
    return lambda: exec(code, module.__dict__)


def supply_decorator(hits: Hits | None) -> None:
    def profile(decorated: object) -> object:
        if hits:
            for code in listing.codes_of(decorated):
                hits.choose(code)
        return decorated

    vars(builtins)["profile"] = profile


def count_in_child(program: Program, counter: Counted) -> Counted:
    """In a process of its own, so that both runs start alike. Its output is dropped."""
    with tempfile.TemporaryFile() as result:
        if child := os.fork():
            os.waitpid(child, 0)
            result.seek(0)
            try:
                counted: Counted = pickle.load(result)
            except EOFError:
                raise Error("the counting run died before its end") from None
            return counted
        try:
            owner = os.getpid()
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            with contextlib.suppress(SystemExit, Exception):
                counter.start()
                try:
                    program()
                finally:
                    counter.stop()
            if os.getpid() == owner:
                pickle.dump(counter, result)
                result.flush()
        finally:
            os._exit(0)


def run_and_report(sampler: Sampler, program: Program, report: Callable[[], None]) -> None:
    """However the program ends, it is reported on, and then its status or exception stands."""
    owner, directory, output = os.getpid(), os.getcwd(), sys.stdout
    sampler.enable()
    try:
        program()
    finally:
        sampler.disable()
        if os.getpid() == owner:
            os.chdir(directory)
            with contextlib.redirect_stdout(output), contextlib.suppress(BrokenPipeError):
                report()


def profile_functions(options: argparse.Namespace, program: Program) -> None:
    profile = Profile(calls=options.calls and not options.twice, frequency=options.frequency)
    calls = profile.calls
    if options.twice:
        from .counts import Calls
        calls = count_in_child(program, Calls())
        profile.keep_to_one_thread()

    def report() -> None:
        profile.calls = calls
        if options.outfile:
            profile.dump_stats(options.outfile)
        if options.view or not options.outfile:
            profile.print_stats(options.sort)
        else:
            profile.print_notes()
        if not calls:
            print("oprofile: ncalls is 0 because nothing was counted; --calls counts",
                  file=sys.stderr)

    run_and_report(profile, program, report)


def profile_lines(options: argparse.Namespace, program: Program) -> None:
    from .counts import Hits
    hits = Hits()
    supply_decorator(hits)
    if options.twice:
        hits = count_in_child(program, hits)
        supply_decorator(None)
    sampler = Sampler(options.frequency, None if options.twice else hits)

    def report() -> None:
        timings = listing.make_timings(sampler.samples, hits)
        listing.dump_timings(timings, options.outfile)
        print("Wrote profile results to", options.outfile)
        if options.view:
            listing.print_timings(timings)
        sampler.print_notes()
        if not timings:
            print("oprofile: no function is marked with @profile", file=sys.stderr)

    run_and_report(sampler, program, report)


def check_writable(file: str) -> None:
    """Before the run, which may be long. What the file holds stays until there is a result."""
    if os.path.lexists(file):
        open(file, "ab").close()
    else:
        open(file, "xb").close()
        os.remove(file)


def main() -> None:
    options = parse_arguments()
    if options.line_by_line and not options.outfile:
        options.outfile = os.path.basename(options.program) + ".lprof"
    try:
        try:
            check_tools()
            program = load_program(options)
            if options.outfile:
                check_writable(options.outfile)
        except OSError as error:
            raise Error(f"{error.filename}: {error.strerror}") from None
        (profile_lines if options.line_by_line else profile_functions)(options, program)
    except Error as error:
        print("oprofile:", error, file=sys.stderr)
        sys.exit(FAILED)
