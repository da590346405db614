# SPDX-License-Identifier: GPL-2.0
"""unparse.py ROUNDS: a test that turns a syntax tree back into source, which nests calls deeply."""
import ast
import sys
import unittest


class Unparsing(unittest.TestCase):
    def test_gives_text(self) -> None:
        with open(ast.__file__, encoding="utf-8") as source:
            tree = ast.parse(source.read())
        for _ in range(int(sys.argv[1])):
            self.assertTrue(ast.unparse(tree))


unittest.main(argv=sys.argv[:1], verbosity=0)
