"""The exceptions with which task queues stop a job that is out of time."""

import sys

# Each is named by its top-level package and its class, so that no queue has to be imported.
_TIME_LIMITS = {
    ("billiard", "SoftTimeLimitExceeded"),  # Celery's
    ("billiard", "TimeLimitExceeded"),
    ("dramatiq", "TimeLimitExceeded"),
    ("huey", "TaskTimeout"),
    ("rq", "BaseTimeoutException"),
}
_PACKAGES = {package for package, _ in _TIME_LIMITS}


def is_time_limit(error: BaseException) -> bool:
    """Look behind the error too, since a client library wraps whatever interrupts it in one of its own."""
    if sys.modules.keys().isdisjoint(_PACKAGES):
        return False
    # A saga may clean up after a time limit, in the `except` clause. Python then makes the limit the
    # context of each of the saga's errors, although it caused none of them.
    seen = {id(error), id(sys.exception())}
    unread = [error]
    while unread:
        error = unread.pop()
        if any(
            (cls.__module__.partition(".")[0], cls.__name__) in _TIME_LIMITS for cls in type(error).__mro__
        ):
            return True
        members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
        for behind in (error.__cause__, error.__context__, *members):
            if behind is not None and id(behind) not in seen:
                seen.add(id(behind))
                unread.append(behind)
    return False
