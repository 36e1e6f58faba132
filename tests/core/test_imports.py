"""A transaction imports nothing on the main thread, where a signal handler could strand the import lock."""

import os
import subprocess
import sys

from sagadsl.values.encryption import new_key

FIRST_TRANSACTIONS = """
import sys, threading
from contextlib import suppress
from sagadsl import Rejected, Saga, saga, step

@saga
class Order(Saga):
    answers = [TimeoutError()]

    @step(max_attempts=2, backoff=lambda error: "Thu, 01 Jan 2015 00:00:00 GMT")
    def charge(self):
        if self.answers:
            raise self.answers.pop()

    @charge.compensate(tolerant=True)
    def refund(self, result=None):
        print("refunded")

def watch(event, arguments):
    if event == "import" and threading.current_thread() is threading.main_thread():
        print("imported", arguments[0])

sys.addaudithook(watch)
with suppress(Rejected), (order := Order()).transaction():
    order.charge()
    raise Rejected("no")
print(Order().run().status)
Order().submit()
"""


def test_the_first_transactions_of_a_process_import_nothing_on_the_main_thread(store, tmp_path):
    (script := tmp_path / "shop.py").write_text(FIRST_TRANSACTIONS)
    environment = os.environ | {"SAGADSL_STORE": str(store), "SAGADSL_KEYS": new_key()}
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["refunded", "completed"], done.stderr
