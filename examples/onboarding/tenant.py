"""The saga. It reads the address of the cloud's API from CLOUD_URL."""

import os
from dataclasses import dataclass
from typing import Any

from examples.onboarding.transport import post
from sagadsl import Rejected, Saga, current, flow, saga, step

MOST_DNS_CHECKS = 500


def cloud(path: str, **body: object) -> Any:
    return post(os.environ["CLOUD_URL"] + path, **body)


# The cloud remembers keys, so a step that was cut off may be sent again.
@saga(name="onboard", resume_within="12h")
@dataclass(frozen=True)
class Onboard(Saga):
    tenant: str
    check_dns_every: str = "30s"
    remind_after: str = "1d"

    @flow
    def main(self) -> str:
        bucket, database = flow.parallel(lambda: self.create("bucket"), lambda: self.create("database"))
        self.create("dns record")
        self.wait_for_dns()
        if not self.get_approval():
            raise Rejected(f"{self.tenant} was not approved")
        address = self.go_live(bucket, database)
        self.email("welcome")
        return address

    # Plain methods that the flow calls are part of it.

    def wait_for_dns(self) -> None:
        for _ in range(MOST_DNS_CHECKS):
            if self.dns_resolves():
                return
            flow.sleep(self.check_dns_every)
        raise Rejected(f"the name of {self.tenant} never resolved")

    def get_approval(self) -> bool:
        self.email("approval request")
        answer = flow.receive("approval", timeout=self.remind_after, default=None)
        if answer is None:
            self.email("reminder")
            answer = flow.receive("approval", timeout="3d", default=False)
        return answer is True

    # Whatever touches the world is a step.

    @step
    def create(self, kind: str) -> str:
        return cloud("/create", key=current().key, tenant=self.tenant, kind=kind)

    @create.compensate(tolerant=True)
    def delete(self) -> None:
        cloud("/delete", key=current().step_key)

    @step(effect=False, max_attempts=3)
    def dns_resolves(self) -> bool:
        return cloud("/resolve", tenant=self.tenant)

    @step(max_attempts=3)
    def email(self, subject: str) -> None:
        cloud("/email", key=current().key, tenant=self.tenant, subject=subject)

    @step(pivot=True, max_attempts=3)
    def go_live(self, bucket: str, database: str) -> str:
        """From here on the tenant's data may be in its resources, so they must never be deleted."""
        return cloud("/activate", key=current().key, tenant=self.tenant, resources=[bucket, database])
