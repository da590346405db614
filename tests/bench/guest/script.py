# SPDX-License-Identifier: GPL-2.0
"""script.py ROUNDS: imports a dozen standard modules, and then works with some of them."""
import argparse
import collections
import csv
import dataclasses
import datetime
import io
import json
import logging
import pathlib
import random
import re
import textwrap


@dataclasses.dataclass
class Reading:
    day: datetime.date
    sensor: str
    value: int


def summarise(readings: list[Reading]) -> str:
    table = io.StringIO()
    csv.writer(table).writerows(dataclasses.astuple(reading) for reading in readings)
    counts = collections.Counter(re.findall(r"sensor\d", table.getvalue()))
    return textwrap.fill(json.dumps(counts, indent=1), 40)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("rounds", type=int)
    random.seed(1)
    for _ in range(parser.parse_args().rounds):
        readings = [Reading(datetime.date(2025, 1, day), pathlib.PurePath(f"/dev/sensor{day % 7}").name,
                            random.randrange(100)) for day in range(1, 29)]
        logging.debug(summarise(readings))


main()
