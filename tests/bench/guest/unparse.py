# SPDX-License-Identifier: GPL-2.0
"""unparse.py ROUNDS: copies a standard module's syntax tree and turns it back into source. Both nest calls deeply."""
import ast
import copy
import sys

with open(ast.__file__, encoding="utf-8") as source:
    tree = ast.parse(source.read())
for _ in range(int(sys.argv[1])):
    ast.unparse(copy.deepcopy(tree))
