"""Every blow at every point of a program, and then at every point of its recovery."""

import os

from tests.sweep.simulation import Blow, Simulation

SCOPE = os.environ.get("SAGADSL_SWEEP", "").strip().lower()
assert SCOPE in ("", "wide", "all"), "SAGADSL_SWEEP is wide or all"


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


def sweep(place, program, mode, *, singles=list, doubles=list):
    """Yield the simulations. `singles` and `doubles` may choose among the lists of blows."""
    yield (clean := Simulation(place, program, mode))
    wrecks = {}
    for blows in singles([{number: blow} for number, blow in blows_at(clean.points)]):
        yield (struck := Simulation(place, program, mode, blows))
        if struck.wreck:  # two blows that leave the same store and the same world leave the same recovery
            wrecks.setdefault(struck.wreck, struck)
    plans = [
        {**struck.blows, number: blow}
        for struck in wrecks.values()
        for number, blow in blows_at(struck.points, max(struck.blows) + 1)
    ]
    for blows in doubles(plans):
        yield Simulation(place, program, mode, blows)
