# SPDX-License-Identifier: GPL-2.0
"""Has operf record this process, and opreport read the result."""
from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import time
from typing import Any

FS = "/dev/oprofile"
DEFAULT_FREQUENCY = 1000
# The driver follows an interpreter only once the daemon has seen a sample in it.
WARM_UP_SAMPLES = 10

# operf is left to init, or a program that waits for all its children would wait for ever.
# It prints an empty line when it is ready, and at last its status. It ends when it reads a
# line, or when this process dies.
DETACH = 'exec 3<&0; { "$@" sh -c "echo; read -r _ || :" <&3; echo $?; } &'


class Error(Exception):
    """The profiler cannot run. The text is one line, and says what to do."""


def check_tools() -> None:
    for tool, target in ("operf", "install-recorder"), ("opreport", "install-tools"):
        if not shutil.which(tool):
            raise Error(f'{tool} is not in PATH; install it with "make {target}"')
    if os.geteuid():
        raise Error("only root can profile; run this under sudo")


def native_stacks_are_cheap() -> bool:
    """They show which built-in is at work. On 32-bit ARM, each needs a copy of the stack."""
    return not os.uname().machine.startswith("arm") and bool(shutil.which("opunwind"))


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


class Recording:
    """Sampling runs from resume() to pause(). Then finish() gives the samples."""

    def __init__(self, frequency: int, options: list[str]) -> None:
        check_tools()
        self._owner = os.getpid()
        self._directory = tempfile.mkdtemp(prefix="oprofile.")
        self._log = os.path.join(self._directory, "operf.log")
        self._session = "--session-dir=" + os.path.join(self._directory, "session")
        self._enable = -1
        command = ["operf", f"--pid={self._owner}", f"--frequency={frequency}", "--paused",
                   "--top=0", self._session, *options]
        with open(self._log, "w") as log:
            # In a session of its own, so that Ctrl-C stops the program alone.
            shell = subprocess.Popen(["sh", "-c", DETACH, "sh", *command], stdin=subprocess.PIPE,
                                     stdout=subprocess.PIPE, stderr=log, bufsize=0,
                                     start_new_session=True)
        shell.wait()
        assert shell.stdin and shell.stdout
        self._to_operf, self._from_operf = shell.stdin, shell.stdout
        try:
            self._expect(b"\n")
            self._enable = os.open(f"{FS}/enable", os.O_WRONLY)
            self._warm_up(WARM_UP_SAMPLES / frequency)
        except BaseException:
            self._close()
            raise

    def _expect(self, line: bytes) -> None:
        if self._from_operf.readline() != line:
            with open(self._log, errors="replace") as log:
                raise Error(last_line(log.read()) or "operf ended early")

    def _warm_up(self, seconds: float) -> None:
        self.resume()
        end = time.thread_time() + seconds
        while time.thread_time() < end:
            sum(range(1000))
        self.pause()
        with open(f"{FS}/dump", "w") as dump:
            dump.write("1")
        with open(f"{FS}/dump_wait") as answer:
            answer.read()

    def is_inherited(self) -> bool:
        """A child that was forked must leave the recording to its parent."""
        return os.getpid() != self._owner

    def resume(self) -> None:
        os.write(self._enable, b"1")

    def pause(self) -> None:
        os.write(self._enable, b"0")

    def _release_driver(self) -> None:
        # An open file would keep operf from unloading the driver.
        if self._enable >= 0:
            os.close(self._enable)
            self._enable = -1

    def _close(self) -> None:
        self._release_driver()
        self._to_operf.close()
        self._from_operf.readline()
        self._from_operf.close()
        shutil.rmtree(self._directory, ignore_errors=True)

    def finish(self, selection: list[str]) -> dict[str, Any]:
        """opreport's JSON. It is never empty, as it has the samples of the warm-up."""
        try:
            self._release_driver()
            self._to_operf.write(b"\n")
            self._expect(b"0\n")
            report = subprocess.run(
                ["opreport", self._session, "--format=json", "--fold-python", *selection],
                capture_output=True, encoding="utf-8", errors="replace", check=False)
        finally:
            self._close()
        if report.returncode:
            raise Error(last_line(report.stderr))
        profile: dict[str, Any] = json.loads(report.stdout)
        return profile
