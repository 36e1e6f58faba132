"""What a transaction's steps and its flow have returned, for its caller and for its handlers."""

from collections.abc import Iterable
from typing import Any

from sagadsl.core.history import DONE, Call, History
from sagadsl.core.undo import Fate, fate_of
from sagadsl.engine.live.outcomes import outcome_of, results_of
from sagadsl.values import codec
from sagadsl.values.refusals import Role
from sagadsl.values.resources import Holder


class Results:
    recorded_of_flow: Any = None

    def __init__(self, are_stored: bool) -> None:
        """With a store, a history has values as text. Without one it has the objects themselves."""
        self._are_stored = are_stored
        self._latest: dict[str, Any] = {}  # by the step's name, as its caller got it
        self._latest_calls: dict[str, Call] = {}  # the call that each of those is from
        self._unstored: dict[Call, Any] = {}

    @classmethod
    def of_completed(cls, id: str, history: History) -> "Results":
        """Those of an earlier transaction, for a request that repeats it."""
        self = cls(are_stored=False)
        self._latest = results_of(history)
        if "flow" in history.opening:
            self.recorded_of_flow, _ = outcome_of(id, history)
        return self

    def add(self, call: Call, value: Any) -> None:
        self._latest[call.name], self._latest_calls[call.name] = value, call

    def recorded(self, call: Call) -> Any:
        """A fresh copy, if there is a store. It is None unless the step has returned."""
        if call.result_in_memory:
            return self._unstored[call]
        if call.effect is not DONE:
            return None
        return codec.decode(call.result) if self._are_stored else call.result

    def load(self, call: Call) -> Any:
        """Make a call's recorded result its step's latest, and return it."""
        result = self.recorded(call)
        self.add(call, result)
        return result

    def by_step(self, preferred: Iterable[Call]) -> dict[str, Any]:
        """Each step's latest result, or that of its last call among these."""
        calls = {call.name: call for call in preferred if call.effect is DONE}
        overtaken = [call for name, call in calls.items() if self._latest_calls.get(name) is not call]
        return self._latest | {call.name: self.recorded(call) for call in overtaken}

    def keep_unstored(self, call: Call, value: Any) -> None:
        """The store cannot have this result, but the step's compensation can, in this process."""
        self._unstored[call] = value

    def has_the_only_copy_for_an_undo(self) -> bool:
        """Whether a step is left to undo that no other process could. Even a stopping worker does that."""
        calls = list(self._unstored)  # Another branch may be adding one.
        return any(call.result_in_memory and fate_of(call) is Fate.COMPENSATE for call in calls)

    @property
    def of_flow(self) -> Any:
        is_text = self._are_stored and self.recorded_of_flow is not None
        return codec.decode(self.recorded_of_flow) if is_text else self.recorded_of_flow

    def set_of_flow(self, value: Any, saga: str, holder: Holder | None) -> None:
        if self._are_stored:
            value = codec.encode(value, f"The result of the flow of {saga}", Role.ANSWER, holder)
        self.recorded_of_flow = value
