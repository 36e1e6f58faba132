"""Reading the times that users type: lengths such as "1h 30m", and moments such as "2026-05-17T09:30Z".

Every option, command and filter reads its time here. A misread time expires a pause or prunes a store
without a word, so whatever has two likely meanings is refused, with a way to write each.
"""

import math
import re
import time
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache

from sagadsl.core.errors import UsageError

Duration = float | timedelta | str

_MINUTE, _HOUR, _DAY, _YEAR = 60, 3600, 86400, 365 * 86400
_UNITS = {
    spelling: size
    for size, spellings in {
        0.001: "ms millisecond milliseconds",
        1: "s sec secs second seconds",
        _MINUTE: "m min mins minute minutes",
        _HOUR: "h hr hrs hour hours",
        _DAY: "d day days",
        7 * _DAY: "w wk wks week weeks",
        30 * _DAY: "mo month months",
        _YEAR: "y yr yrs year years",
    }.items()
    for spelling in spellings.split()
}
_NUMBER = r"\d+(?:\.\d*)?|\.\d+"
_PART = rf"({_NUMBER})\s*([A-Za-z]+)[\s,]*"
_DAYS_BACK = {"today": 0, "yesterday": 1}
_FIRST_TIMESTAMP = 1e9  # September 2001
_A_MOMENT = "Give how long ago, such as '2h' or '7d', or a moment, such as '2026-05-17T09:30Z'."


def seconds(value: Duration, option: str, *, zero: bool = False) -> float:
    """Return a number of seconds, a timedelta or text such as "1h 30m" as seconds."""
    result = math.nan
    if isinstance(value, timedelta):
        result = value.total_seconds()
    elif isinstance(value, str):
        result = _length(value.strip(), option)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        result = float(value)
        if result > _FIRST_TIMESTAMP and abs(result - time.time()) < _YEAR:
            raise UsageError(
                f"{option} is a length of time, and {value!r} looks like a Unix timestamp. "
                "Give its distance from time.time()."
            )
    if not (0 < result < math.inf or (zero and result == 0)):
        least = "zero or more" if zero else "more than zero"
        raise UsageError(
            f"{option} must be a time of {least}, not {value!r}. Give text such as '90s', '15m', '2h' or "
            "'30d' or, in Python, seconds or a timedelta."
        )
    return result


def optional_seconds(value: Duration | None, option: str) -> float | None:
    return None if value is None else seconds(value, option)


@lru_cache(256)  # A flow that polls reads the same text once for each round, in every replay.
def _length(text: str, option: str) -> float:
    """Return the seconds that the text stands for, or NaN if it is no length of time."""
    if re.fullmatch(_NUMBER, text):
        if float(text) == 0:
            return 0.0
        raise UsageError(
            f"{option} has no unit. Spell out the unit of {text!r}, as in '{text}s', '{text}h' or '{text}d'."
        )
    if len(text) > 100 or not re.fullmatch(f"(?:{_PART})+", text):
        return math.nan
    parts = re.findall(_PART, text)
    sizes = [_UNITS.get(unit.lower(), math.nan) for _, unit in parts]
    for position, (amount, unit) in enumerate(parts):
        if _may_mean_months(unit, sizes[:position], sizes[position + 1 :]):
            raise UsageError(
                f"{option} could mean minutes or months. Spell out the unit of '{amount}{unit}', "
                f"as in '{amount}min' or '{amount}mo'."
            )
    return sum(float(amount) * size for (amount, _), size in zip(parts, sizes, strict=True))


def _may_mean_months(unit: str, sizes_before: list[float], sizes_after: list[float]) -> bool:
    """An "m" is minutes, but not in "6M", "1y 6m" or "6m 15d". After hours it always is."""
    if unit not in ("m", "M") or _HOUR in sizes_before:
        return False
    return unit == "M" or _YEAR in sizes_before or any(size >= _DAY for size in sizes_after)


def moment(value: date | Duration, option: str, now: float, zone: tzinfo | None = None) -> float:
    """Return a date, a datetime, a Unix timestamp or a length of time before `now` as a Unix timestamp.

    Each may be given as text, and so may "today" and "yesterday". A time with no zone is in `zone`, or local.
    """
    if isinstance(value, str):
        return _written_moment(value.strip(), option, now, zone)
    if isinstance(value, date):
        return _timestamp(value, option, zone)
    if isinstance(value, int | float) and value >= _FIRST_TIMESTAMP:
        if value > now + _YEAR:
            raise UsageError(f"{option} is too large for a Unix timestamp in seconds: {value!r}. {_A_MOMENT}")
        return float(value)
    return now - seconds(value, option, zero=True)


def _written_moment(text: str, option: str, now: float, zone: tzinfo | None = None) -> float:
    if text.lower() in _DAYS_BACK:
        return _timestamp(datetime.now(zone).date() - timedelta(_DAYS_BACK[text.lower()]), option, zone)
    if re.fullmatch(_NUMBER, text) and float(text):
        if _FIRST_TIMESTAMP <= float(text) <= now + _YEAR:
            return float(text)
        raise UsageError(f"{option} could mean several things by the bare number {text}. {_A_MOMENT}")
    # Python takes any character for the T, and so would read the zone in "2026-05-17+02:00" as a time.
    if re.fullmatch(r"(?i)\d{4}-\d\d-\d\d([T ].+)?", text):
        return _iso_moment(text, option, zone)
    length = _length(re.sub(r"(?i)\sago$", "", text), option)
    if not math.isfinite(length):
        raise UsageError(f"{option} must be a time, not {text!r}. {_A_MOMENT}")
    return now - length


def _iso_moment(text: str, option: str, zone: tzinfo | None) -> float:
    try:
        written = datetime.fromisoformat(re.sub(r" ?UTC$", "Z", text.upper()))
    except ValueError:
        raise UsageError(f"{option} must be a time, not {text!r}. {_A_MOMENT}") from None
    timestamp = _timestamp(written, option, zone)
    # Where clocks go back an hour, the second pass through a local time is the later one.
    if _timestamp(written.replace(fold=1), option, zone) > timestamp:
        raise UsageError(
            f"{option} could mean two moments, as the clocks go back around {text!r}. "
            "Add the zone, such as Z or +02:00."
        )
    return timestamp


def _timestamp(value: date, option: str, zone: tzinfo | None) -> float:
    try:
        exact = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        return exact.replace(tzinfo=exact.tzinfo or zone).timestamp()
    except (ValueError, OverflowError, OSError):  # Windows has no local time before 1970.
        raise UsageError(f"{option} is out of range: {value.isoformat()}. {_A_MOMENT}") from None
