# SPDX-License-Identifier: GPL-2.0
"""One thread works in the main interpreter, and then as long in a subinterpreter."""
try:
    import _interpreters as interpreters
except ImportError:
    import _xxsubinterpreters as interpreters

WORK = """
def {0}():
    for i in range(100000):
        i * i
{0}()
"""


def delegate() -> None:
    interpreters.run_string(other, WORK.format("inside"))


other = interpreters.create()
exec(WORK.format("outside"))
delegate()
interpreters.destroy(other)
