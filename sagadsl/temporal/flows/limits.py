"""How a flow stays within what Temporal holds.

Temporal takes 2 MiB in a payload, of which a codec may need a third. It terminates a run at 50 MiB or 51,200
events, and refuses its signals after 10,000.
"""

from typing import NamedTuple

MIB = 1024 * 1024

PART = MIB // 2  # A longer command is sent in parts, whose escaping may double them.
# Past the first of these a flow is undone. The difference is room for the rollback.
MOST_RECORD, MOST_CARRIED = MIB, 1_500_000
LIMIT = "On Temporal a transaction's record may take 1 MiB, compressed"
# Parallel steps can return together what no history would hold. This many bytes of results in one turn leave
# room for a rollback.
MOST_RESULTS = 24 * MIB
LIMIT_OF_RESULTS = "On Temporal the results of steps that run side by side may take 24 MiB together"
ADVICE = "Keep large values elsewhere, and pass a reference to them."


class Size(NamedTuple):
    """Of what a run's history has gained."""

    events: int = 0
    signals: int = 0
    bytes: int = 0

    def since(self, earlier: "Size") -> "Size":
        return Size(*(now - then for now, then in zip(self, earlier, strict=True)))

    def reaches(self, limit: "Size") -> bool:
        return any(own >= most for own, most in zip(self, limit, strict=True))


LONG = Size(2_000, 1_000, MIB // 4)  # The workflow continues as new, if its record can be carried.
CROWDED = Size(20_000, 2_500, 16 * MIB)  # Messages are refused until it has done so.
FULL = Size(42_000, 9_000, 32 * MIB)  # Nothing more runs, and a person is told.
MOST_BYTES = 44 * MIB  # No command may take it past this.
