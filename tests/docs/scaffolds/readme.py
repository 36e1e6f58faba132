# page: class Trip

# page: class ApprovedTrip

import subprocess
import sys
from pathlib import Path

# This is the testing guide's shop, with the mistake that the README's test finds.
Path("shop.py").write_text("""
from dataclasses import dataclass, field
from sagadsl import Saga, current, saga, step

@dataclass
class Bank:
    balance: int = 100
    charges: dict = field(default_factory=dict)

@saga
@dataclass
class Checkout(Saga):
    bank: Bank

    @step
    def charge(self):
        self.bank.balance -= 30
        self.bank.charges[current().key] = 30

    @charge.compensate(tolerant=True)
    def refund(self):
        self.bank.balance += self.bank.charges.get(current().step_key, 0)
""")
sys.stdout.flush()
subprocess.run([sys.executable, "-m", "pytest", "-q", "test_checkout.py"])
