"""Every blow at every point of a program, and then at every point of its recovery."""

import os
import random

from tests.sweep.simulation import Blow, Simulation

EVERYTHING = os.environ.get("SAGADSL_SWEEP", "").strip().lower() == "all"


def blows_at(points, start=0):
    """Each point's number with each blow that can make a difference there."""
    for number, point in list(enumerate(points))[start:]:
        for blow in Blow:
            if blow.trouble == "outage" and point[0] == "call":
                continue
            # A power cut differs from a kill only if the latest write was not flushed.
            writes = [
                other for other in points[: number + (blow is Blow.POWER_CUT_AFTER)] if other[0] == "write"
            ]
            if blow.trouble != "power" or (writes and not writes[-1][-1]):
                yield number, blow


def sweep(place, program, mode, *, first=None, second=None, seed=""):
    """Yield the simulations. `first` and `second` limit the single and the double blows to a seeded sample."""
    chance = random.Random(f"{program} {seed}")

    def sample(cases, limit):
        return cases if limit is None else chance.sample(cases, min(limit, len(cases)))

    yield (clean := Simulation(place, program, mode))
    wrecks = {}
    for number, blow in sample(list(blows_at(clean.points)), first):
        yield (struck := Simulation(place, program, mode, {number: blow}))
        if struck.wreck:  # two blows that leave the same store and the same world leave the same recovery
            wrecks.setdefault(struck.wreck, struck)
    doubles = [
        {**struck.blows, number: blow}
        for struck in wrecks.values()
        for number, blow in blows_at(struck.points, max(struck.blows) + 1)
    ]
    for blows in sample(doubles, second):
        yield Simulation(place, program, mode, blows)
