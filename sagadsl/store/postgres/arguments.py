"""Writes as the arguments of saga_write and its relatives."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from sagadsl.core.status import FINISHED
from sagadsl.core.text import to_json
from sagadsl.store.records import Write

# A database in SQL_ASCII, as initdb makes it in the C locale, refuses escapes of anything but ASCII.
to_argument = json.JSONEncoder(separators=(",", ":"), check_circular=False, ensure_ascii=False).encode


class Arguments(NamedTuple):
    """Each is a JSON array of objects, or None in place of an empty one."""

    rows: bytes | None
    begun: bytes | None
    moved: bytes | None
    flags: bytes | None
    alerts_to_repeat: bytes | None
    labels: bytes | None


def arguments(writes: Sequence[Write]) -> Arguments:
    lists: list[list[dict[str, Any]]] = [[], [], [], [], [], []]
    rows, begun, moved, flags, alerts, labels = lists
    for write in writes:
        of = {"uid": write.uid, "writer": write.writer}
        rows.append({**of, "seq": write.seq, "follows": write.follows, "events": write.text})
        if write.only_appends:
            continue
        position, begins = write.position, write.begins
        if position and (begins or write.moves):
            header = of | position._asdict()
            if begins:
                header |= {"id": begins.id, "saga": begins.saga, "messages": begins.messages}
                begun.append(header | {"sealed": write.is_sealed})
                labels += [of | {"name": name, "value": value} for name, value in begins.labels.items()]
            else:
                moved.append(header | {"finished": position.status in FINISHED})
        if changes := write.changes:
            flags += [of | {"cause": cause, "step": step} for cause, step in changes.lowered]
            flags += [of | flag._asdict() | {"detail": to_json(flag.detail)} for flag in changes.raised]
            alerts += [of | {"cause": cause} for cause in changes.alerts_to_repeat]
    return Arguments._make([to_argument(items).encode() if items else None for items in lists])


def locking_argument(write: Write) -> bytes | None:
    return write.locking and to_argument(write.locking._asdict()).encode()
