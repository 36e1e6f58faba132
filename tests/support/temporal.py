"""Temporal's development server, with every listener on loopback."""

import subprocess
import tempfile

from tests.support.servers import eventually, free_port, listens, program

SETTINGS = {
    # By default a timer fires up to a second late.
    "history.timerProcessorMaxTimeShift": '"10ms"',
    "history.transferProcessorEnsureCloseBeforeDelete": "false",  # or a deletion takes half a minute
    "limit.historySize.suggestContinueAsNew": 400_000,  # or a test of that must write megabytes
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
}


class DevServer:
    def __init__(self):
        executable, port = program("temporal"), str(free_port())
        self.address = f"127.0.0.1:{port}"
        self._home = tempfile.TemporaryDirectory()
        environment = {"HOME": self._home.name}
        command = [executable, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port]
        for name, value in SETTINGS.items():
            command += ["--dynamic-config-value", f"{name}={value}"]
        self.process = subprocess.Popen(
            [*command, "--log-level", "never"], env=environment, stdout=subprocess.DEVNULL
        )
        probe = [executable, "workflow", "count", "--address", self.address]

        def ready():
            assert self.process.poll() is None, "the server has exited"
            return (
                listens(int(port))
                and subprocess.run(probe, env=environment, capture_output=True).returncode == 0
            )

        try:
            eventually(ready, 90)
        except BaseException:
            self.stop()
            raise

    def stop(self):
        self.process.kill()
        self.process.wait()
        self._home.cleanup()
