import pytest
from sagadsl import Busy, Rejected, saga, step

balances = {"a": 100, "b": 0}


@step
def add(account, amount):
    balances[account] += amount


@add.compensate
def take_back(account, amount):
    balances[account] -= amount


# page: def transfer

with saga.transaction(id="audit", lock="account:a") as tx:
    tx.pause(timeout="1h")
with pytest.raises(Busy) as busy:
    transfer("a", "b", 30)
assert (busy.value.key, busy.value.holder) == ("account:a", "audit")
with saga.resume("audit"):
    pass
transfer("a", "b", 30)
assert balances == {"a": 70, "b": 30}
