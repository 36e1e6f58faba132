import langsmith
import pydantic_ai
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

pydantic_ai.models.ALLOW_MODEL_REQUESTS = pydantic_ai.BANNER_ENABLED = False
pydantic_ai.Agent.instrument_all(False)
langsmith.configure(enabled=False)
replies = [
    ToolCallPart("book_hotel", {"city": "Venice"}),
    ToolCallPart("book_hotel", {"city": "Mestre"}),
    TextPart("Done."),
]
model = FunctionModel(lambda messages, info: ModelResponse([replies.pop(0)]))

import agency
from pydantic_ai import Agent
from sagadsl import current, ops, saga, step

agent = Agent(model)

# page: def book_hotel

assert [call.standing for call in ops.get(tx.id).steps] == ["no_effect", "undone"]

from typing import Annotated
from uuid import uuid4

# page: def book_flight
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

builder = StateGraph(MessagesState).add_node("tools", ToolNode([book_flight])).set_entry_point("tools")
graph = builder.compile(InMemorySaver())
for city, seat in [("Rome", "12A"), ("Oslo", None)]:
    call = {"name": "book_flight", "args": {"city": city}, "id": "call-1"}
    answer(city, start(city, [AIMessage("", tool_calls=[call])]), seat)
assert [path.read_text() for path in agency.BOOKINGS.iterdir()] == ["flight to Rome"]
assert [ops.get(id).status for id in ("Rome", "Oslo")] == ["completed", "compensated"]
assert ops.find(attention=True) == []
