# SPDX-License-Identifier: GPL-2.0
"""recompile.py ROUNDS: each function takes the addresses of the last. Its caller tells its number."""
import sys

BODY = "def made_%03d():\n    for i in range(4000):\n        i * i\n"


def via_0(function):
    function()


def via_1(function):
    function()


def via_2(function):
    function()


for number in range(int(sys.argv[1])):
    names = {}
    exec(compile(BODY % number, "<file %03d>" % number, "exec"), names)
    (via_0, via_1, via_2)[number % 3](names.popitem()[1])
