"""The median of paired ratios, with an interval that assumes nothing about their distribution."""

import math
import statistics
from dataclasses import dataclass


@dataclass(frozen=True)
class Ratio:
    median: float
    low: float
    high: float


def paired_ratio(numerators: list[float], denominators: list[float]) -> Ratio:
    """The sign test's 95% interval; with fewer than six pairs there is none, so their range."""
    ratios = sorted(a / b for a, b in zip(numerators, denominators, strict=True))
    count = len(ratios)
    trimmed = 0
    tail = 1 + count
    while tail / 2**count <= 0.025:
        trimmed += 1
        tail += math.comb(count, trimmed + 1)
    return Ratio(statistics.median(ratios), ratios[trimmed], ratios[-1 - trimmed])
