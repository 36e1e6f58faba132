"""A model that follows a script, so that the example needs no account and no network."""

import os
import signal

import pydantic_ai
from pydantic_ai import Agent, models
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

models.ALLOW_MODEL_REQUESTS = False
pydantic_ai.BANNER_ENABLED = False  # With the banner comes a request for the latest version.
Agent.instrument_all(False)


def scripted(dies: bool = False) -> FunctionModel:
    """It books Venice, and Mestre if told to retry. With `dies`, its process is killed before it answers."""

    def respond(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
        if len(messages) == 1:
            calls = [ToolCallPart(tool, {"city": "Venice"}) for tool in ("book_flight", "book_hotel")]
            return ModelResponse(calls)
        if any(isinstance(part, ToolReturnPart) and part.outcome == "retried" for part in messages[-1].parts):
            return ModelResponse([ToolCallPart("book_hotel", {"city": "Mestre"})])
        if dies:
            os.kill(os.getpid(), signal.SIGKILL)
        return ModelResponse([TextPart("Venice is full, so you would sleep in Mestre. Is that all right?")])

    return FunctionModel(respond)
