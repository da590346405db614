# SPDX-License-Identifier: GPL-2.0
"""Has operf record this process and its descendants, and opreport read the result."""
from __future__ import annotations

import _thread
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Collection

FS = "/dev/oprofile"
DEFAULT_FREQUENCY = 1000
MAX_WALL_FREQUENCY = 10000
# operf always samples cycles too. Every CPU's counters allow this rate.
UNUSED_FREQUENCY = 10
# The driver follows an interpreter only once the daemon has seen a sample in it.
WARM_UP_SAMPLES = 10
# The list of threads is one argument, which Linux limits to 128 KB.
MAX_LISTED_THREADS = 10000
FIRST_PID_NAMESPACE = "pid:[4026531836]"

# The shell stays root and removes the session, whatever becomes of this process. It is left to
# init, or a program that waits for all its children would wait for ever.
# It prints "ready" when operf is. It then reads an empty line, which ends the recording,
# and the threads to report on; and prints the JSON, or FAILURE and the reason.
FAILURE = b"\nfailed: "
RECORDER = r"""
selection=$1
shift
exec 3<&0
record() {
    operf "--session-dir=$directory/session" "$@" \
        sh -c 'trap "" HUP TERM; echo ready; read -r _ || :' || return
    read -r threads || return 0
    opreport "--session-dir=$directory/session" --format=json --fold-python $selection "tid:$threads"
}
{
    trap : HUP TERM
    directory=$(mktemp -d "${TMPDIR:-/tmp}/oprofile.XXXXXX" 2>&1) ||
        { printf '\nfailed: %s\n' "$directory"; exit; }
    record "$@" <&3 2>"$directory/log" || printf '\nfailed: %s\n' "$(tail -n 1 "$directory/log")"
    rm -rf "$directory"
} &
"""


class Error(Exception):
    """The profiler cannot run. The text is one line, and says what to do."""


def is_installed(tool: str) -> bool:
    directories = os.environ.get("PATH", os.defpath).split(os.pathsep)
    return any(os.access(os.path.join(directory, tool), os.X_OK) for directory in directories)


def check_tools() -> None:
    for tool, target in ("operf", "install-recorder"), ("opreport", "install-tools"):
        if not is_installed(tool):
            raise Error(f'{tool} is not in PATH; install it with "make {target}"')
    if os.geteuid():
        raise Error("only root can profile; run this under sudo")


def rate_options(frequency: int, cpu: bool) -> list[str]:
    if frequency < 1:
        raise Error("the frequency must be at least 1")
    if cpu:
        return [f"--frequency={frequency}"]
    if frequency > MAX_WALL_FREQUENCY:
        raise Error(f"elapsed time is sampled at most {MAX_WALL_FREQUENCY} times a second")
    return [f"--wall={frequency}", "--own-waits=off", f"--frequency={UNUSED_FREQUENCY}"]


def stack_options(cpu: bool, built_ins: bool) -> list[str]:
    """Native callers serve only to show which built-in is at work. --wall always takes some."""
    if built_ins:
        return ["--python=also", *(["--callgraph"] if is_installed("opunwind") else [])]
    return ["--python"] if cpu else ["--python", "--callgraph=1", "--unwind=fp"]


def shares_ids_with_driver() -> bool:
    """In a container, threads have other numbers."""
    link = "/proc/self/ns/pid"
    return not os.path.lexists(link) or os.readlink(link) == FIRST_PID_NAMESPACE


class Recording:
    """Sampling runs from resume() to pause(). Then finish() gives the samples."""

    # Another process resumes by writing 1 to it.
    switch = f"{FS}/enable"
    current: Recording | None = None

    def __init__(self, frequency: int, *, cpu: bool, built_ins: bool, by_thread: bool) -> None:
        check_tools()
        self._by_thread = by_thread and shares_ids_with_driver()
        self._thread = _thread.get_native_id()
        self._switch = -1
        self._start_recorder([
            "" if cpu else "event:WALL state:all", f"--pid={os.getpid()}", "--paused", "--top=0",
            *rate_options(frequency, cpu), *stack_options(cpu, built_ins),
            *(["--separate-thread"] if self._by_thread else [])])
        try:
            if (line := self._from_recorder.readline()) != b"ready\n":
                self._read_result(line)
            # Opened now, as the program may give up root.
            self._switch = os.open(self.switch, os.O_WRONLY)
            self._warm_up(WARM_UP_SAMPLES / frequency)
        except BaseException:
            self.cancel()
            raise

    def _start_recorder(self, arguments: list[str]) -> None:
        its_input, our_output = os.pipe()
        our_input, its_output = os.pipe()
        self._to_recorder = open(our_output, "wb", buffering=0)
        self._from_recorder = open(our_input, "rb", buffering=0)
        try:
            # In a process group of its own, so that Ctrl-C stops the program alone.
            shell = os.posix_spawnp(
                "sh", ["sh", "-c", RECORDER, "sh", *arguments], os.environ, setpgroup=0,
                setsigmask=(), file_actions=[
                    (os.POSIX_SPAWN_DUP2, its_input, 0), (os.POSIX_SPAWN_DUP2, its_output, 1),
                    (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)])
        finally:
            os.close(its_input)
            os.close(its_output)
        Recording.current = self
        try:
            os.waitpid(shell, 0)
        except ChildProcessError:
            pass  # The program ignores SIGCHLD, or reaps its children elsewhere.

    def _read_result(self, start: bytes = b"") -> bytes:
        """Returns once the recorder has cleaned up."""
        result, failed, reason = (start + (self._from_recorder.readall() or b"")).partition(FAILURE)
        if failed or not result.strip():
            raise Error(reason.decode(errors="replace").strip() or "operf ended early")
        return result

    def _warm_up(self, seconds: float) -> None:
        self.resume()
        end = time.thread_time() + seconds
        while time.thread_time() < end:
            sum(range(1000))
        self.pause()
        with open(f"{FS}/dump", "wb") as dump:
            dump.write(b"1")
        with open(f"{FS}/dump_wait", "rb") as answer:
            answer.read()

    def resume(self) -> None:
        os.write(self._switch, b"1")

    def pause(self) -> None:
        os.write(self._switch, b"0")

    def is_open(self) -> bool:
        """Not in a child that was forked, which leaves the recording to its parent."""
        return not self._from_recorder.closed

    def _release_driver(self) -> None:
        # An open file would keep operf from unloading the driver.
        if self._switch >= 0:
            os.close(self._switch)
            self._switch = -1

    def close(self) -> None:
        self._release_driver()
        self._to_recorder.close()
        self._from_recorder.close()
        Recording.current = None

    def cancel(self) -> None:
        """Drops the samples, unless finish() has taken them."""
        if self.is_open():
            self._release_driver()
            self._to_recorder.close()
            self._from_recorder.readall()
            self.close()

    def finish(self, threads: Collection[int]) -> dict[str, Any]:
        """opreport's JSON; with by_thread, for those threads alone."""
        selection = "all"
        if self._by_thread and len(threads) < MAX_LISTED_THREADS:
            # With this thread's samples of the warm-up, the selection is never empty.
            selection = ",".join(map(str, {*threads, self._thread}))
        try:
            self._release_driver()
            try:
                self._to_recorder.write(f"\n{selection}\n".encode())
            except BrokenPipeError:
                pass  # The recorder's last words say why.
            result = self._read_result()
        finally:
            self.close()
        import json
        profile: dict[str, Any] = json.loads(result.decode(errors="replace"))
        return profile


def leave_to_parent() -> None:
    if Recording.current:
        Recording.current.close()


os.register_at_fork(after_in_child=leave_to_parent)
