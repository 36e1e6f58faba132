"""A saga class as a Mermaid flowchart."""

import re

import pytest

from sagadsl import saga, step


@saga(name='end"] <script>\x1b')
class Awkward:
    @step(name="a --> b; %%")
    def first(self): ...


def arrows(cli, reference):
    """Each arrow as (from, label, to), by what the nodes say."""
    text = cli("diagram", reference).stdout
    assert text.startswith("flowchart TD\n")
    says = dict(re.findall(r'(\w+)[(\[{]+"(.*?)"', text))
    bare = re.sub(r"(?<=\w)[(\[{].*?[)\]}]+(?![\"\w])|:::undo", "", text)
    found = re.findall(r"(\w+) (?:-->|-\.->|-\. (.*) \.->) (\w+)", bare)
    return {(says.get(start, start), label, says.get(end, end)) for start, label, end in found}


def test_a_failure_leads_back_through_the_compensations_of_earlier_steps(cli):
    assert arrows(cli, "tests.ops.shop:Order") == {
        ("Order", "", "reserve"),
        ("reserve", "", "charge"),
        ("charge", "", "ship"),
        ("ship", "", "completed"),
        ("reserve", "fails", "compensated"),
        ("charge", "fails", "release"),
        ("ship", "fails", "refund"),
        ("completed", "operator undo", "refund"),
        ("refund", "", "release"),
        ("release", "", "compensated"),
    }


def test_nothing_leads_back_from_past_a_pivot_and_a_tolerant_compensation_covers_its_own_step(cli):
    assert {arrow for arrow in arrows(cli, "tests/ops/shop.py:Ticket") if arrow[1]} == {
        ("hold", "fails", "free"),
        ("hold", "rejected", "compensated"),
        ("issue (pivot)", "rejected", "free"),
        ("issue (pivot)", "fails", "completion_failed"),
        ("mail", "fails", "completion_failed"),
        ("take", "fails", "completion_failed"),
    }


def test_names_stay_text(cli):
    labels = re.findall('"(.*)"', cli("diagram", f"{__name__}:Awkward").stdout)
    assert labels == ["end#34;#93; #60;script#62;#27;", "a #45;#45;#62; b#59; #37;#37;"]


def test_json_has_the_steps_and_the_chart(cli):
    found = cli.json("diagram", "tests.ops.shop.Ticket")
    assert found["steps"][0] == {
        "name": "hold",
        "pivot": False,
        "effect": True,
        "compensation": "free",
        "confirm": "take",
    }
    assert found["mermaid"] + "\n" == cli("diagram", "tests.ops.shop:Ticket").stdout


@pytest.mark.parametrize(
    ("reference", "told"),
    [
        ("shop", "MODULE:Class"),
        ("no_such_module:Order", "no module 'no_such_module'"),
        ("tests.ops.shop:Ordre", "Its sagas: Order, Ticket"),
        ("tests.ops.shop:SoldOut", "has no saga 'SoldOut'"),
    ],
)
def test_what_is_not_a_saga_is_a_usage_error(cli, reference, told):
    assert told in cli.error("diagram", reference, exit=2)
