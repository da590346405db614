# SPDX-License-Identifier: GPL-2.0
"""kernprof's "profile", as a built-in name and in the module line_profiler."""
from __future__ import annotations

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FunctionType, ModuleType
    from typing import Any, Callable, Iterator
else:
    FunctionType, ModuleType = type(lambda: 0), type(sys)

# Where decorators, properties and the like keep the function that they stand for.
INNER_FUNCTIONS = "__wrapped__", "__func__", "func", "fget", "fset", "fdel"
MAX_WRAPPERS = 16


def functions_of(marked: object, depth: int = 0) -> Iterator[FunctionType]:
    if depth == MAX_WRAPPERS:
        return
    if isinstance(marked, type):
        prefix = f"{marked.__qualname__}."
        for member in list(vars(marked).values()):
            if not isinstance(member, type) or member.__qualname__.startswith(prefix):
                found = list(functions_of(member, depth + 1))
                # Not what the class only refers to.
                if any(function.__qualname__.startswith(prefix) for function in found):
                    yield from found
        return
    if isinstance(marked, FunctionType):
        yield marked
    for name in INNER_FUNCTIONS:
        try:
            # Not getattr(): a class may hold a proxy that does real work for any name.
            inner = object.__getattribute__(marked, name)
        except AttributeError:
            continue
        yield from functions_of(inner, depth + 1)


class Decorator:
    """A function is counted and timed from when it is marked, so switching has nothing to do."""

    def __init__(self, choose: Callable[[CodeType], None]) -> None:
        self._choose = choose

    def __call__(self, marked: object) -> object:
        for function in functions_of(marked):
            self._choose(function.__code__)
        return marked

    add_function = add_callable = add_class = __call__

    def add_module(self, module: ModuleType) -> None:
        for member in list(vars(module).values()):
            if callable(member) and getattr(member, "__module__", None) == module.__name__:
                self(member)

    def runcall(self, function: Callable[..., object], /, *args: Any, **kwargs: Any) -> object:
        return function(*args, **kwargs)

    def __enter__(self) -> Decorator:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def enable(self, output_prefix: str | None = None) -> None:
        pass

    disable = enable_by_count = disable_by_count = enable


def supply(choose: Callable[[CodeType], None]) -> None:
    """line_profiler need not be installed. If it is, it is imported for any other of its names."""
    profile = vars(builtins)["profile"] = Decorator(choose)
    stand_in = ModuleType("line_profiler")

    def from_real_module(name: str) -> object:
        # Code that looks through sys.modules asks for such names.
        if name.startswith("__") and name not in ("__path__", "__version__"):
            raise AttributeError(name)
        if sys.modules.get("line_profiler") is stand_in:
            del sys.modules["line_profiler"]
        try:
            real = __import__("line_profiler")
        except ImportError as error:
            sys.modules["line_profiler"] = stand_in
            raise AttributeError(f"line_profiler.{name}: {error}") from None
        vars(real)["profile"] = profile
        return getattr(real, name)

    vars(stand_in).update(profile=profile, __getattr__=from_real_module)
    vars(sys.modules.setdefault("line_profiler", stand_in))["profile"] = profile
