"""examples/agent, and the rules of docs/guides/agents.md, each also broken to show that it is needed."""

from typing import Annotated

import pytest

import sagadsl
from sagadsl import current, ops, saga, step
from tests.support.agents import require_agent_frameworks

pytestmark = pytest.mark.slow

THREE_TRIPS = """\
1. The customer says no
  agent:     Venice is full, so you would sleep in Mestre. Is that all right?
  proposed:  paused; flight to Venice for c-1, hotel in Mestre for c-1
  answered:  compensated; nothing booked
2. SIGKILL while the model thinks
  killed:    running; flight to Venice for c-2, hotel in Mestre for c-2
  recovered: compensated; nothing booked
3. The customer says yes
  agent:     Venice is full, so you would sleep in Mestre. Is that all right?
  proposed:  paused; flight to Venice for c-3, hotel in Mestre for c-3
  answered:  completed; flight to Venice for c-3, hotel in Mestre for c-3
Transactions that need attention: 0
"""


@pytest.fixture(autouse=True)
def frameworks():
    require_agent_frameworks()


@pytest.fixture
def pages():
    sagadsl.configure(on_alert=(alerts := []).append)
    return alerts


@pytest.fixture
def ledger():
    LEDGER.clear()
    return LEDGER


LEDGER = []


@step(once_per="call_id")
def book_once(call_id, city):
    LEDGER.append(f"book {city}")
    return current().key


@step
def book_each_time(call_id, city):
    LEDGER.append(f"book {city}")
    return current().key


@step
def ask_and_book(call_id, city):
    from langgraph.types import interrupt

    interrupt("Shall I?")


# None of these is tolerant, so an unknown outcome would page someone.
@book_once.compensate
def cancel(city):
    LEDGER.append(f"cancel {city}")


@ask_and_book.compensate
def cancel_too(city):
    LEDGER.append(f"cancel {city}")


@pytest.fixture
def graph_with(mode):
    """Make a graph whose tool calls a step and then interrupts. Return functions to start and resume it."""
    import langsmith
    from langchain_core.messages import AIMessage
    from langchain_core.tools import InjectedToolCallId, tool
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode
    from langgraph.types import Command, interrupt

    langsmith.configure(enabled=False)

    def make(book):
        @tool
        def book_flight(city: str, call_id: Annotated[str, InjectedToolCallId]) -> str:
            """Book a flight."""
            book(call_id, city)
            return interrupt("Which seat?")

        builder = StateGraph(MessagesState).add_node("tools", ToolNode([book_flight]))
        graph = builder.set_entry_point("tools").compile(InMemorySaver())
        thread = {"configurable": {"thread_id": "trip"}}

        async def advance(transaction, input, then):
            if mode.is_async:
                async with transaction as tx:
                    then(tx, await graph.ainvoke(input, thread))
            else:
                with transaction as tx:
                    then(tx, graph.invoke(input, thread))

        def pause(tx, state):
            assert "__interrupt__" in state
            tx.pause(timeout="1h")

        def start():
            call = {"name": "book_flight", "args": {"city": "Rome"}, "id": "call-1"}
            return advance(saga.transaction("trip"), {"messages": [AIMessage("", tool_calls=[call])]}, pause)

        def resume(then=lambda tx, state: None):
            return advance(saga.resume("trip"), Command(resume="12A"), then)

        return start, resume

    return make


def test_bookings_are_undone_after_a_no_and_after_a_kill(demonstrate):
    assert demonstrate("agent") == THREE_TRIPS


@pytest.mark.parametrize(
    ("book", "bookings"), [(book_once, 1), (book_each_time, 2)], ids=["once_per", "plain"]
)
async def test_the_replay_after_an_interrupt_books_once_with_once_per(
    graph_with, book, bookings, ledger, pages, mode, store
):
    start, resume = graph_with(book)
    await start()
    await resume()
    assert (ops.get("trip").status, ledger) == ("completed", ["book Rome"] * bookings)
    assert (pages, ops.find(attention=True)) == ([], [])


async def test_a_replayed_booking_is_undone_once(graph_with, ledger, pages, mode):
    start, resume = graph_with(book_once)
    await start()
    await resume(then=lambda tx, state: tx.abort())
    assert (ops.get("trip").status, ledger, pages) == ("compensated", ["book Rome", "cancel Rome"], [])


async def test_an_interrupt_inside_a_step_pages_someone(graph_with, pages, mode):
    start, _ = graph_with(ask_and_book)
    await start()
    assert (ops.get("trip").in_doubt, len(pages)) == (["ask_and_book"], 1)


@pytest.mark.parametrize("is_rejection", [True, False])
async def test_model_retry_pages_nobody_if_it_is_in_rejects(is_rejection, ledger, pages):
    from pydantic_ai import Agent, ModelRetry, RunContext

    from examples.agent.script import scripted

    agent = Agent()

    @agent.tool_plain
    def book_flight(city: str) -> str:
        return "booked"

    @agent.tool
    @step(name=f"book_hotel_{is_rejection}", ignore="ctx", rejects=ModelRetry if is_rejection else ())
    async def book_hotel(ctx: RunContext, city: str) -> None:
        if city == "Venice":
            raise ModelRetry("It is full.")
        ledger.append(f"book {city}")

    @book_hotel.compensate
    async def cancel_hotel(city):
        ledger.append(f"cancel {city}")

    async with saga.transaction() as tx:
        await agent.run("Venice, please.", model=scripted())
    assert (tx.status, ledger) == ("completed", ["book Mestre"])
    assert len(pages) == len(ops.find(attention=True)) == (0 if is_rejection else 1)
