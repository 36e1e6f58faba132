"""Flows whose errors, messages or input have classes that the next process has in another form, or lacks."""

import pytest

from sagadsl import ops

SHOP = """
from kit import *

@saga(name="order")
class Order(Saga):
    @step
    def charge(self):
        note("charge")

    @charge.compensate
    def refund(self):
        note("refund")

    @step(rejects=OSError)
    def create(self):
        raise error()("It exists already.")

    @flow
    def main(self):
        self.charge()
        try:
            self.create()
        except error():
            if "die" in sys.argv:
                die()
"""
GENERATED = "import functools\nerror = functools.cache(lambda: type('Exists', (OSError,), {}))"


def crash_in_the_except_clause(scripts, errors):
    scripts.write("shop", SHOP, errors)
    scripts.crash("from shop import *\nsys.argv.append('die')\nOrder().run(id='a')")


def test_an_error_class_that_a_library_generates_is_found_in_another_process(scripts):
    crash_in_the_except_clause(scripts, GENERATED)
    scripts.run("import shop\nshop.error()\nrecover()")
    assert (ops.get("a").status, scripts.ledger) == ("completed", ["charge"])


@pytest.mark.slow
def test_one_that_is_generated_only_when_it_is_asked_for_refunds_nobody(scripts):
    crash_in_the_except_clause(scripts, GENERATED)
    scripts.run("import shop\nassert recover().skipped\nrecover()")
    assert (ops.get("a").status, scripts.ledger) == ("completed", ["charge"])


@pytest.mark.slow
def test_a_renamed_error_refunds_nobody_and_takes_an_alias(scripts):
    crash_in_the_except_clause(scripts, "class Exists(OSError): ...\nerror = lambda: Exists")
    scripts.write("shop", SHOP, "class Taken(OSError): ...\nerror = lambda: Taken")
    scripts.run("import shop\nrecover()")
    assert "aliases=['shop:Exists']" in ops.get("a").unloadable
    scripts.run("import shop\nregister_type(shop.Taken, aliases=['shop:Exists'])\nrecover()")
    assert (ops.get("a").status, scripts.ledger) == ("completed", ["charge"])


WITH_A_FIELD = """
from dataclasses import dataclass, field
from kit import *

@saga(name="order")
@dataclass
class Order(Saga):
    {field}

    @step
    def charge(self):
        note(self.reference)

    @charge.compensate
    def refund(self):
        note(self.reference)

    @flow
    def main(self):
        self.charge()
        flow.receive("first", timeout=None)
        flow.receive("second", timeout=None)
        raise Rejected
"""


def test_a_new_fields_factory_is_asked_once(scripts):
    scripts.write("old", WITH_A_FIELD.format(field=""))
    field = "reference: str = field(default_factory=lambda: os.urandom(8).hex())"
    scripts.write("new", WITH_A_FIELD.format(field=field))
    scripts.run("import old\nold.Order().submit('a')")
    scripts.run("import new\nrecover()\nfor name in 'first', 'second':\n saga.send('a', name)\n recover()")
    charged, refunded = scripts.ledger
    assert (ops.get("a").status, ops.get("a").trigger, refunded) == (
        "compensated",
        "sagadsl.core.errors.Rejected",
        charged,
    )
