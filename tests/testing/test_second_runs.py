"""`verify` runs a saga in a world where the same input has completed before."""

import re
from dataclasses import dataclass, field

import pytest

from sagadsl import Rejected, current, saga, step
from sagadsl.testing import verify


@dataclass
class Directory:
    refusal: type = ValueError
    users: dict = field(default_factory=dict)  # the key that made each
    folders: set = field(default_factory=set)

    def create(self, name, key):
        if self.users.setdefault(name, key) != key:
            raise self.refusal(f"{name} is taken")


@saga
@dataclass
class ByName:
    directory: Directory

    @step
    def folder(self):
        self.directory.folders.add(current().key)

    @folder.compensate(tolerant=True)
    def remove_folder(self):
        self.directory.folders.discard(current().step_key)

    @step
    def user(self):
        self.directory.create("ada", current().key)

    @user.compensate(tolerant=True)
    def delete_user(self):
        self.directory.users.pop("ada", None)


class ByKey(ByName):
    def delete_user(self):
        if self.directory.users.get("ada") == current().step_key:
            del self.directory.users["ada"]


class ClearsEveryFolder(ByKey):
    def remove_folder(self):
        self.directory.folders.clear()


def check(cls, refusal=ValueError, id=None, **options):
    return verify(
        lambda: Directory(refusal),
        lambda directory: cls(directory).run(id),
        lambda directory: {"users": list(directory.users), "folders": len(directory.folders)},
        **options,
    )


@pytest.mark.parametrize(
    ("cls", "refusal", "culprit", "case"),
    [
        (ByName, ValueError, "user", "completed-before"),
        (ByName, Rejected, "user", "completed-before, ByName.user fails-before"),
        (ClearsEveryFolder, Rejected, "folder", "completed-before"),
    ],
)
def test_an_undo_of_what_an_earlier_transaction_made_is_found(cls, refusal, culprit, case):
    with pytest.raises(AssertionError, match="from 1 cause") as caught:
        check(cls, refusal)
    cause = str(caught.value).split("\n\n")[1]
    assert cause.startswith(f"{cls.__name__}.{culprit}: undoes another transaction's effect")
    assert f"only='{case}'" in cause
    with pytest.raises(AssertionError, match=re.escape(cause)):
        check(cls, refusal, only=case)


@pytest.mark.parametrize("refusal", [ValueError, Rejected])
def test_an_undo_that_goes_by_the_steps_key_passes(refusal):
    outcomes = {case.name: case.outcome for case in check(ByKey, refusal)}
    assert outcomes["completed-before"] == "compensated"
    assert outcomes["completed-before, ByKey.user fails-before"] == "compensated"


def test_a_second_run_that_its_id_keeps_out_is_reported():
    report = check(ByName, id="sign-up-ada", only="completed-before")
    assert "did not start: the same input has completed before" in str(report)
