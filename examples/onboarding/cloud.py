"""Stands in for a cloud's API, its DNS and its e-mail. A repeated key has no second effect."""

import threading
from collections import Counter
from collections.abc import Callable


class Cloud:
    def __init__(self) -> None:
        self._resources: dict[str, tuple[str, str] | None] = {}  # tenant and kind by key; None once deleted
        self._emails: dict[str, tuple[str, str]] = {}  # tenant and subject by key
        self._activations: dict[str, str] = {}  # tenant by key
        self._dns_checks: Counter[str] = Counter()
        self._to_hold: str | None = None
        self._released = threading.Event()
        self.is_holding = False

    def routes(self) -> dict[str, Callable[..., object]]:
        calls = (self.create, self.delete, self.resolve, self.email, self.activate)
        return {f"/{call.__name__}": call for call in calls}

    def create(self, key: str, tenant: str, kind: str) -> str:
        self._resources.setdefault(key, (tenant, kind))
        self._hold_if_asked(kind)
        return f"{tenant}/{kind}"

    def delete(self, key: str) -> None:
        """It also shuts out a creation that is still on its way."""
        self._resources[key] = None

    def resolve(self, tenant: str) -> bool:
        """A name resolves from the fourth check on."""
        self._dns_checks[tenant] += 1
        self._hold_if_asked(f"dns check {self._dns_checks[tenant]}")
        return self._dns_checks[tenant] >= 4

    def email(self, key: str, tenant: str, subject: str) -> None:
        self._emails.setdefault(key, (tenant, subject))
        self._hold_if_asked(subject)

    def activate(self, key: str, tenant: str, resources: list[str]) -> str:
        self._activations.setdefault(key, tenant)
        self._hold_if_asked("activation")
        return f"https://{tenant}.example"

    # For the demonstration and the tests.

    def hold_reply(self, request: str | None) -> None:
        """Send the reply that is being held. Carry out the next such request, but hold its reply."""
        self._released.set()
        self._to_hold, self._released, self.is_holding = request, threading.Event(), False

    def _hold_if_asked(self, request: str) -> None:
        if request == self._to_hold:
            released, self.is_holding = self._released, True
            released.wait()

    def resources(self, tenant: str) -> list[str]:
        standing = [resource for resource in list(self._resources.values()) if resource is not None]
        return sorted(kind for owner, kind in standing if owner == tenant)

    def emails(self, tenant: str) -> list[str]:
        return [subject for owner, subject in list(self._emails.values()) if owner == tenant]

    def activations(self, tenant: str) -> int:
        return list(self._activations.values()).count(tenant)
