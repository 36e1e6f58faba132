"""Noticing a change in place to values that are not encoded, as in a transaction without a store."""

from collections import deque
from collections.abc import Iterable
from itertools import islice
from operator import is_

from sagadsl.values import objects, resources

MOST_OPENED = 10_000  # values that are looked into, which also ends a cycle
_END = object()  # of one value's parts, so that an item cannot move to the next list unnoticed


def contents(values: Iterable[object]) -> list[object]:
    """These values and all that their collections and data classes hold. A resource is not looked into."""
    found = list(values)
    for value in islice(found, MOST_OPENED):  # The list grows meanwhile.
        if id(value) in resources.names:
            continue
        if isinstance(value, dict):
            found += [*value, *value.values(), _END]
        elif isinstance(value, list | tuple | set | deque):
            found += [*value, _END]
        elif objects.kind_of(type(value)) == "object":
            found += [*objects.attributes(value).values(), _END]
    return found


def are_identical(first: list[object], second: list[object]) -> bool:
    return len(first) == len(second) and all(map(is_, first, second))
