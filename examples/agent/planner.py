"""The agent, its tools, and the transaction that holds what they did until a person has answered."""

from pydantic_ai import Agent, ModelRetry, RunContext
from pydantic_ai.models import Model

from examples.agent import agency
from sagadsl import current, saga, step

agent = Agent(deps_type=str, instructions="Book the trip that the customer asks for.")


@agent.tool
@step(ignore="ctx")  # The context cannot be stored, and the compensation does not need it.
async def book_flight(ctx: RunContext[str], city: str) -> str:
    """Book a flight to a city."""
    agency.book(f"flight to {city}", ctx.deps, current().key)
    return "booked"


@agent.tool
@step(ignore="ctx", rejects=ModelRetry)  # Otherwise the library could not know that nothing was booked.
async def book_hotel(ctx: RunContext[str], city: str) -> str:
    """Book a hotel in a city."""
    try:
        agency.book(f"hotel in {city}", ctx.deps, current().key)
    except agency.SoldOut:
        raise ModelRetry(f"{city} is full. Try a town nearby.") from None
    return "booked"


@book_flight.compensate(tolerant=True)
async def cancel_flight() -> None:
    agency.cancel_if_exists(current().step_key)


@book_hotel.compensate(tolerant=True)
async def cancel_hotel() -> None:
    agency.cancel_if_exists(current().step_key)


async def propose(id: str, customer: str, wish: str, model: Model) -> str:
    """Let the agent book, and return its proposal. Unless that is approved within a day, it is undone."""
    async with saga.transaction(id, name="trip", labels={"customer": customer}) as tx:
        result = await agent.run(wish, deps=customer, model=model)
        tx.pause(timeout="1d")
    return result.output


async def decide(id: str, approved: bool) -> None:
    """Give the person's answer, in any process."""
    async with saga.resume(id) as tx:
        if not approved:
            tx.abort("The customer said no.")
