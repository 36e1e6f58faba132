"""Three tenants: one whose worker keeps dying, one that is refused, and one that a deploy overtakes."""

import os
import tempfile
import textwrap
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from examples.onboarding import webhook
from examples.onboarding.cloud import Cloud
from examples.onboarding.deployment import Deployment
from examples.onboarding.tenant import Onboard
from examples.onboarding.transport import post, serving
from sagadsl import Handle, Rejected, Status

NEW_STEP = 'self.create("queue")'


@dataclass
class Demonstration:
    cloud: Cloud
    deployment: Deployment
    webhook_url: str

    def success_despite_kills(self) -> None:
        print("1. The worker is killed in every phase")
        acme = self.submit("acme", remind_after="1s")
        self.kill_during("database", "while resources are made side by side")
        self.kill_during("dns check 2", "during a DNS check")
        self.kill_during("reminder", "while the reminder is sent")
        self.deployment.start_worker()
        self.wait_until_approval_is_awaited(acme)
        self.deployment.kill_worker()
        print("  killed while it waits for the approval")
        self.answer(acme, "event-1", approved=True)
        self.answer(acme, "event-1", approved=True)
        self.kill_during("activation", "at the pivot")
        self.kill_during("welcome", "while the welcome is sent")
        self.deployment.start_worker()
        self.show(acme)

    def refusal(self) -> None:
        print("2. The approver refuses")
        globex = self.submit("globex")
        self.wait_until_approval_is_awaited(globex)
        print("  waiting, with", ", ".join(self.cloud.resources(globex.id)))
        self.answer(globex, "event-2", approved=False)
        self.show(globex)
        self.answer(globex, "event-3", approved=True)

    def deploy_in_mid_wait(self) -> None:
        print("3. A release adds a queue, at a point that a waiting tenant has passed")
        initech = self.submit("initech")
        self.wait_until_approval_is_awaited(initech)
        self.try_release(NEW_STEP)
        self.try_release('if flow.patched("queue"):', f"    {NEW_STEP}")
        self.deployment.kill_worker()
        self.deployment.start_worker()
        print("  deployed")
        self.answer(initech, "event-4", approved=True)
        self.show(initech)
        hooli = self.submit("hooli")
        self.answer(hooli, "event-5", approved=True)  # It is kept until the flow asks for it.
        self.show(hooli)

    def submit(self, tenant: str, remind_after: str = "1d") -> Handle[str]:
        handle = Onboard(tenant, check_dns_every="100ms", remind_after=remind_after).submit(id=tenant)
        print(f"  submitted {tenant}")
        return handle

    def kill_during(self, request: str, phase: str) -> None:
        """Start a worker, and kill it after this request has taken effect and before its reply."""
        self.cloud.hold_reply(request)
        self.deployment.start_worker()
        self.wait_until(lambda: self.cloud.is_holding)
        self.deployment.kill_worker()
        self.cloud.hold_reply(None)
        print("  killed", phase)

    def try_release(self, *lines: str) -> None:
        self.deployment.edit(before="self.wait_for_dns()", insert=list(lines))
        checked = self.deployment.check()
        print(*(f"  + {line}" for line in lines), sep="\n")
        print(f"  sagadsl check exits with {checked.returncode}:")
        print(textwrap.indent((checked.stdout + checked.stderr).strip(), "    "))

    def answer(self, handle: Handle[str], event: str, approved: bool) -> None:
        reply = post(self.webhook_url, event=event, tenant=handle.id, approved=approved)
        print(f"  webhook says {'yes' if approved else 'no'}: {reply}")

    def show(self, handle: Handle[str]) -> None:
        try:
            outcome = handle.result(timeout="1m")
        except Rejected as refusal:
            outcome = str(refusal)
        print(f"  {handle.status}: {outcome}")
        print("    resources:  ", ", ".join(self.cloud.resources(handle.id)) or "none")
        print("    e-mails:    ", ", ".join(self.cloud.emails(handle.id)))
        print("    activations:", self.cloud.activations(handle.id))

    def wait_until_approval_is_awaited(self, handle: Handle[str]) -> None:
        self.wait_until(lambda: bool(self.cloud.emails(handle.id)) and handle.status is Status.SUSPENDED)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 60
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"The worker did not get there in a minute:\n{self.deployment.log()}")
            time.sleep(0.02)


def main() -> None:
    cloud = Cloud()
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(cloud.routes()) as cloud_url,
        serving({"/approval": webhook.approval}) as app_url,
    ):
        os.environ.update(SAGADSL_STORE=f"{folder}/sagas.db", CLOUD_URL=cloud_url)
        with Deployment(Path(folder)) as deployment:
            demonstration = Demonstration(cloud, deployment, f"{app_url}/approval")
            demonstration.success_despite_kills()
            demonstration.refusal()
            demonstration.deploy_in_mid_wait()


if __name__ == "__main__":
    main()
