"""A small cloud for `verify`, and a flow over it that is right. Tests override one part to break it."""

from dataclasses import dataclass, field

from sagadsl import Rejected, Saga, current, flow, saga, step


@dataclass
class Cloud:
    things: dict = field(default_factory=dict)
    mails: dict = field(default_factory=dict)
    looks: int = 0
    is_live: bool = False


def observe(cloud):
    kinds = {name: list(cloud.things.values()).count(name) for name in cloud.things.values()}
    return {"things": kinds, "mails": len(cloud.mails), "is_live": cloud.is_live}


@dataclass
class Steps(Saga):
    cloud: Cloud

    @step(max_attempts=2)
    def create(self, name):
        self.cloud.things[current().key] = name
        return name

    @create.compensate(tolerant=True)
    def delete(self):
        self.cloud.things.pop(current().step_key, None)

    @step(effect=False)
    def is_ready(self, after=2):
        self.cloud.looks += 1
        return self.cloud.looks >= after

    @step(pivot=True)
    def go_live(self):
        self.cloud.is_live = True

    @step
    def mail(self):
        self.cloud.mails[current().key] = "welcome"


@saga
class Onboard(Steps):
    @flow
    def main(self):
        flow.parallel(lambda: self.create("bucket"), lambda: self.create("queue"))
        while not self.is_ready():
            flow.sleep("30s")
        if not flow.receive("approval", timeout="3d", default=False):
            raise Rejected("refused")
        self.go_live()
        self.mail()
        return "live"


@saga
class AsyncOnboard(Steps):
    @step
    async def create_async(self, name):
        self.cloud.things[current().key] = name

    @create_async.compensate(tolerant=True)
    async def delete_async(self):
        self.cloud.things.pop(current().step_key, None)

    @flow
    async def main(self):
        await flow.parallel_async(lambda: self.create_async("bucket"), lambda: self.create_async("queue"))
        while not self.is_ready():
            await flow.sleep_async("30s")
        if not await flow.receive_async("approval", timeout="3d", default=False):
            raise Rejected("refused")
        self.go_live()
        self.mail()
        return "live"


def by_run(cls):
    return lambda cloud: cls(cloud).run()


def by_submit(cls):
    return lambda cloud: cls(cloud).submit().result()


def approved(cls):
    def run(cloud):
        handle = cls(cloud).submit()
        saga.send(handle.id, "approval", True)
        assert handle.result() == "live"

    return run
