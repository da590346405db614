# SPDX-License-Identifier: GPL-2.0
"""python3 -m oprofile"""
from .command import main

main()
