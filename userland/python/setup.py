# SPDX-License-Identifier: GPL-2.0
"""The extension module, for pip. The rest is in pyproject.toml."""
from glob import glob

from setuptools import Extension, setup  # type: ignore[import]

setup(ext_modules=[Extension("oprofile._count", sorted(glob("*.c")), depends=glob("*.h"),
                             extra_compile_args=["-std=gnu11", "-fvisibility=hidden"])])
