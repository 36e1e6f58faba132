"""One test body for blocking and async code.

A test that takes the `mode` fixture is an `async def`. In blocking mode it runs with no event loop:

    @step
    @mode.function
    def book(): ...

    async with mode.block(saga.transaction()) as tx:
        await mode.result(book())
"""

import asyncio
import functools
import inspect

import sagadsl


class _AsAsync:
    def __init__(self, manager):
        self._manager = manager

    async def __aenter__(self):
        return self._manager.__enter__()

    async def __aexit__(self, *exception):
        return self._manager.__exit__(*exception)


class Mode:
    def __init__(self, is_async):
        self.is_async = is_async

    def function(self, function):
        """Put below @step or a compensation's decorator: makes the function async in async mode."""
        if not self.is_async:
            return function

        @functools.wraps(function)
        async def as_async(*args, **kwargs):
            await asyncio.sleep(0)
            return function(*args, **kwargs)

        return as_async

    def block(self, manager):
        return manager if self.is_async else _AsAsync(manager)

    async def result(self, value):
        return await value if inspect.isawaitable(value) else value

    async def run(self, instance, *args, **options):
        return await self.result((instance.run_async if self.is_async else instance.run)(*args, **options))

    async def recover(self, **options):
        return await self.result((sagadsl.recover_async if self.is_async else sagadsl.recover)(**options))

    def drive(self, coroutine):
        if self.is_async:
            return asyncio.run(coroutine)
        try:
            coroutine.send(None)
        except StopIteration as done:
            return done.value
        raise AssertionError("a blocking test awaited something")
