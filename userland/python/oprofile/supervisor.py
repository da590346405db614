# SPDX-License-Identifier: GPL-2.0
"""Runs the program as a child, so that there is a result however it ends."""
from __future__ import annotations

import contextlib
import marshal
import os
import signal
import sys
from typing import Any, Mapping, NoReturn

STOPPING = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}
PASSED_ON = STOPPING | {signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM}
WITHOUT_CORE = PASSED_ON - {signal.SIGQUIT} | {signal.SIGPIPE}
# It leaves no name in __main__, which the program takes over.
BOOTSTRAP = "__import__('oprofile.program').program.main()"


def interpreter_options() -> list[str]:
    """Those that came before "-m oprofile", such as -u and -O."""
    with open("/proc/self/cmdline", "rb") as file:
        words = os.fsdecode(file.read()).split("\0")[1:-len(sys.argv)]
    if words[-1:] == ["oprofile"]:
        words[-2:] = [words[-2] + words[-1]]
    if not words or not words[-1].endswith("moprofile"):
        return []
    joined = words.pop().removesuffix("moprofile")
    return words if joined == "-" else [*words, joined]


class Witness:
    """Tells a signal that went to our whole process group, as Ctrl-C does, from one for us alone.

    It is an idle process in the group, with our signals blocked, so they stay pending there.
    """

    def __init__(self) -> None:
        its_input, self._lifeline = os.pipe()
        self._pid = os.posix_spawnp("cat", ["cat"], os.environ,
                                    file_actions=[(os.POSIX_SPAWN_DUP2, its_input, 0)])
        os.close(its_input)

    def got(self, number: int) -> bool:
        with open(f"/proc/{self._pid}/status", "rb") as status:
            return any(line.startswith(b"ShdPnd:") and int(line.split()[1], 16) >> (number - 1) & 1
                       for line in status)

    def dismiss(self) -> None:
        os.close(self._lifeline)
        os.waitpid(self._pid, 0)


class Supervisor:
    """From its first run on, signals are blocked here, so that none cuts the report short."""

    def __init__(self) -> None:
        self.was_told_to_stop = False
        self._mask = signal.pthread_sigmask(signal.SIG_BLOCK, ())

    def block_signals(self) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_BLOCK, PASSED_ON | {signal.SIGCHLD})

    def run(self, plan: tuple[Any, ...], redirections: Mapping[int, int]) -> int:
        """The plan is for program.main(). Returns the status, or minus the fatal signal."""
        self.block_signals()
        witness = Witness()
        its_plan, our_plan = os.pipe()
        os.set_inheritable(its_plan, True)
        child = os.posix_spawn(
            sys.executable, [sys.executable, *interpreter_options(), "-c", BOOTSTRAP, str(its_plan)],
            os.environ, setsigmask=self._mask,
            file_actions=[(os.POSIX_SPAWN_DUP2, fd, to) for to, fd in redirections.items()])
        os.close(its_plan)
        with contextlib.suppress(BrokenPipeError), open(our_plan, "wb") as stream:
            stream.write(marshal.dumps(plan))
        while True:
            number = signal.sigwait(PASSED_ON | {signal.SIGCHLD})
            self.was_told_to_stop |= number in STOPPING
            if number == signal.SIGCHLD:
                ended, status = os.waitpid(child, os.WNOHANG)
                if ended:
                    witness.dismiss()
                    return os.waitstatus_to_exitcode(status)
            elif witness.got(number) and os.getpgid(child) == os.getpgrp():
                used, witness = witness, Witness()
                used.dismiss()
            else:
                os.kill(child, number)


def exit_like(status: int) -> NoReturn:
    """A shell stops its script only if the command was killed by Ctrl-C, and not if it exited."""
    if -status in WITHOUT_CORE:
        signal.signal(-status, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-status])
        signal.raise_signal(-status)
    sys.exit(status if status >= 0 else 128 - status)
