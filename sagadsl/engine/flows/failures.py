"""The errors that steps and waits have raised in a flow, and which later errors come from them.

Under a worker a flow may be undone only for such an error, or for `Rejected`. Any other counts as a bug.
"""

from dataclasses import dataclass

from sagadsl.core.errors import Rejected, UnstorableValue
from sagadsl.core.history import Call
from sagadsl.core.quoting import quote
from sagadsl.core.text import describe
from sagadsl.engine.live.runner import Abort
from sagadsl.values import errors


def named(error: BaseException) -> str:
    """Only an UnstorableValue is sure to hold no payload. A UsageError may show the value that it refuses."""
    return describe(error).rstrip(".") if type(error) is UnstorableValue else quote(error)


@dataclass
class Failure:
    """An error that a step or a wait has raised in the flow."""

    error: BaseException  # as the flow got it; held so that its id() stays its own
    call: Call | None
    original: BaseException | None  # as the step raised it, if that was in this process
    lost_class: str | None = None  # the name of its class, if a base had to stand in for that


class Failures:
    def __init__(self) -> None:
        self._by_id: dict[int, Failure] = {}

    def add(self, error: BaseException, call: Call | None, original: BaseException | None) -> None:
        recorded = call.failure if call is not None and original is None else None
        lost_class = None if recorded is None else errors.lost_class(recorded)
        self._by_id[id(error)] = Failure(error, call, original, lost_class)
        self._add_members(error, call)

    def _add_members(self, error: BaseException, call: Call | None) -> None:
        """`except*` makes new groups of these."""
        for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            self._by_id[id(member)] = Failure(member, call, None)
            self._add_members(member, call)

    def behind(self, error: BaseException | None) -> Failure | None:
        """The first failure that this error is, holds, or was raised from."""
        return next(filter(None, self._origins(error)), None)

    def advice_on_copies(self, error: BaseException | None) -> str | None:
        """What to say if the flow has asked a step's error for something that its record lacks."""
        if not isinstance(error, AttributeError) or id(error.obj) not in self._by_id:
            return None
        return (
            "A flow gets a copy of a step's error, with only the attributes that can be stored. Read the "
            "others in the step, and return what the flow needs or raise an error of your own."
        )

    def bug_in(self, error: BaseException) -> BaseException | None:
        """The error itself, or the first member of a group, that was not raised on purpose."""
        if isinstance(error, Rejected | Abort):
            return None
        if (origins := self._origins(error)) and all(origins):
            return None
        if isinstance(error, BaseExceptionGroup):
            bugs = map(self.bug_in, error.exceptions)
            return next((bug for bug in bugs if bug is not None), None)
        return error

    def _origins(self, error: BaseException | None) -> list[Failure | None]:
        """Follow an error's causes and a group's members to the failures that they come from, or to None."""
        found, unread, seen = [], [error], set()
        while unread:
            error = unread.pop()
            if error is None or id(error) in self._by_id:
                found.append(self._by_id.get(id(error)))
            elif id(error) not in seen:  # A chain of causes can be a circle.
                seen.add(id(error))
                if isinstance(error, BaseExceptionGroup) and id(error.__cause__) not in self._by_id:
                    unread += reversed(error.exceptions)
                else:
                    unread.append(error.__cause__)
        return found
