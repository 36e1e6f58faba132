from sagadsl import Backoff, CompensableStep, run_compensation


def release(attempt): ...


def refund(attempt):
    if attempt < 2:
        raise ConnectionError


# page: run_compensation

assert result.outcome == "compensated"
assert [(step.step_name, step.attempts) for step in result.per_step] == [("charge", 2), ("reserve", 1)]
