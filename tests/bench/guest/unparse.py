# SPDX-License-Identifier: GPL-2.0
"""unparse.py ROUNDS: turns a standard module's syntax tree back into source, which nests calls deeply."""
import ast
import sys

with open(ast.__file__, encoding="utf-8") as source:
    tree = ast.parse(source.read())
for _ in range(int(sys.argv[1])):
    ast.unparse(tree)
