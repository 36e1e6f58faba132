"""The endpoint that an approver's answer is posted to. A real one would first verify its signature."""

from examples.onboarding.transport import TryLater
from sagadsl import NotReceiving, UnknownTransaction, saga


def approval(event: str, tenant: str, approved: bool) -> str:
    """It needs neither the saga's code nor a running worker."""
    try:
        return "accepted" if saga.send(tenant, "approval", approved, key=event) else "a repeat"
    except NotReceiving as ended:
        return f"too late, as it is {ended.status}"
    except UnknownTransaction:
        raise TryLater from None
