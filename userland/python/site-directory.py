# SPDX-License-Identifier: GPL-2.0
"""site-directory.py [PREFIX]: where this interpreter looks for packages, under PREFIX if given."""
import os
import site
import sys
import sysconfig


def site_directory(prefix: str) -> str:
    libraries = tuple(os.path.join(prefix, name, "") for name in ("lib", "lib64"))
    searched = [path for path in site.getsitepackages() if path.startswith(libraries)]
    usual = f"{libraries[0]}python{sysconfig.get_python_version()}/site-packages"
    return searched[0] if searched else usual


print(site_directory(sys.argv[1]) if sys.argv[1:] else sysconfig.get_path("platlib"))
