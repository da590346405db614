# SPDX-License-Identifier: GPL-2.0
"""Estimates pi by throwing darts at a square: python3 pi.py [DARTS]"""
import sys

MODULUS = 2**31 - 1


def next_seed(seed: int) -> int:
    for _ in range(4):
        seed = seed * 48271 % MODULUS
    return seed


def throw_dart(seed: int) -> tuple[int, int]:
    x = next_seed(seed)
    return x, next_seed(x)


def is_inside(x: int, y: int) -> bool:
    return (x / MODULUS) ** 2 + (y / MODULUS) ** 2 <= 1


def estimate(darts: int) -> float:
    hits, y = 0, 1
    for _ in range(darts):
        x, y = throw_dart(y)
        hits += is_inside(x, y)
    return 4 * hits / darts


def main() -> None:
    print(f"pi is about {estimate(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000):.3f}")


if __name__ == "__main__":
    main()
