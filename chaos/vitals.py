"""What a worker holds over a run, as the operating system sees it, and whether that grows."""

from statistics import median_low
from typing import NamedTuple

import psutil


class Reading(NamedTuple):
    megabytes: float  # resident
    threads: int
    connections: int
    files: int  # every descriptor, connections included


NOISE = Reading(megabytes=3, threads=2, connections=1, files=2)


def read(pid):
    process = psutil.Process(pid)
    megabytes = round(process.memory_info().rss / 1e6, 1)
    return Reading(megabytes, process.num_threads(), len(process.net_connections("tcp")), process.num_fds())


def quarters(values):
    """The median of each quarter of a series, which no burst moves."""
    size = len(values)
    return [median_low(values[size * n // 4 : size * (n + 1) // 4] or values) for n in range(4)]


def series(readings):
    return dict(zip(Reading._fields, zip(*readings, strict=True), strict=True))


def growth(readings):
    """Describe each measure whose usual level at the end is above its peak in the first half.

    Pools and caches fill in bursts, early on. A leak goes on past any such peak.
    """
    for (name, values), noise in zip(series(readings).items(), NOISE, strict=True):
        early, late = max(values[: len(values) // 2 + 1]), quarters(values)[-1]
        if late > early + noise:
            yield f"its {name} grew from {early} to {late}"
