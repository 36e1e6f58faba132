import pytest

from examples.onboarding import webhook
from examples.onboarding.cloud import Cloud
from examples.onboarding.tenant import Onboard
from examples.onboarding.transport import TryLater, serving
from sagadsl import Rejected, ops

pytestmark = pytest.mark.slow

KILLS = """\
1. The worker is killed in every phase
  submitted acme
  killed while resources are made side by side
  killed during a DNS check
  killed while the reminder is sent
  killed while it waits for the approval
  webhook says yes: accepted
  webhook says yes: a repeat
  killed at the pivot
  killed while the welcome is sent
  completed: https://acme.example
    resources:   bucket, database, dns record
    e-mails:     approval request, reminder, welcome
    activations: 1
"""
REFUSAL = """\
2. The approver refuses
  submitted globex
  waiting, with bucket, database, dns record
  webhook says no: accepted
  compensated: globex was not approved
    resources:   none
    e-mails:     approval request
    activations: 0
  webhook says yes: too late, as it is compensated
"""
AFTER_THE_DEPLOY = """\
  webhook says yes: accepted
  completed: https://initech.example
    resources:   bucket, database, dns record
    e-mails:     approval request, welcome
    activations: 1
  submitted hooli
  webhook says yes: accepted
  completed: https://hooli.example
    resources:   bucket, database, dns record, queue
    e-mails:     approval request, welcome
    activations: 1
"""


@pytest.fixture
def cloud(monkeypatch):
    cloud = Cloud()
    with serving(cloud.routes()) as url:
        monkeypatch.setenv("CLOUD_URL", url)
        yield cloud


def test_three_tenants_with_kills_a_refusal_and_a_deploy_in_mid_wait(demonstrate):
    before, _, after = demonstrate("onboarding").partition("  deployed\n")
    assert before.startswith(KILLS + REFUSAL)
    careless, _, patched = before.partition("flow.patched")
    assert "check exits with 1:\n    initech" in careless
    assert "where its history has the step dns_resolves" in careless
    assert "check exits with 0" in patched
    assert after == AFTER_THE_DEPLOY


def test_a_tenant_that_nobody_answers_for_is_undone_after_one_reminder(cloud, saga_store):
    with pytest.raises(Rejected, match="not approved"):
        Onboard("acme").submit(id="acme").result()
    assert (cloud.resources("acme"), cloud.emails("acme")) == ([], ["approval request", "reminder"])
    assert ops.find(attention=True) == []


def test_a_name_that_never_resolves_is_given_up(cloud, saga_store, monkeypatch):
    monkeypatch.setattr("examples.onboarding.tenant.MOST_DNS_CHECKS", 3)
    with pytest.raises(Rejected, match="never resolved"):
        Onboard("acme").submit().result()
    assert (cloud.resources("acme"), cloud.emails("acme")) == ([], [])


def test_an_answer_that_overtakes_the_submission_is_asked_for_again(cloud, saga_store):
    with pytest.raises(TryLater):
        webhook.approval("event-1", "acme", True)
    handle = Onboard("acme").submit(id="acme")
    assert webhook.approval("event-1", "acme", True) == "accepted"
    assert handle.result() == "https://acme.example"
