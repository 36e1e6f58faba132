"""Sagas for Python: pair each step with its undo, and have it undone even after a crash."""

from sagadsl import ops
from sagadsl.core.attention import Alert
from sagadsl.core.backoff import Backoff
from sagadsl.core.context import Attempt, current
from sagadsl.core.errors import (
    ActionRefused,
    Busy,
    Cancelled,
    CompensationExhausted,
    CompensationPending,
    CompletionFailed,
    DeadlineExceeded,
    DefinitionError,
    DuplicateTransaction,
    Interrupted,
    NoMessage,
    NotPaused,
    NoTransaction,
    NotReceiving,
    OwnershipLost,
    RecordedError,
    Rejected,
    SagaError,
    StillRunning,
    StoreUnavailable,
    UnknownTransaction,
    Unloadable,
    UnstorableValue,
    UsageError,
)
from sagadsl.core.loop import DEFAULT_MAX_COMPENSATION_ATTEMPTS, CompensationResult, StepResult
from sagadsl.core.standalone import CompensableStep, run_compensation, run_compensation_async
from sagadsl.core.status import Status
from sagadsl.dsl.flows import flow
from sagadsl.dsl.sagas import Saga, saga
from sagadsl.dsl.steps import step
from sagadsl.dsl.types import Step
from sagadsl.engine.configuration.settings import configure
from sagadsl.engine.requests.handle import Handle
from sagadsl.engine.requests.transaction import Transaction
from sagadsl.engine.workers.passes import RecoveryReport, recover, recover_async
from sagadsl.engine.workers.worker import Worker
from sagadsl.values.codec import register_type
from sagadsl.values.resources import resource

__all__ = [
    "DEFAULT_MAX_COMPENSATION_ATTEMPTS",
    "ActionRefused",
    "Alert",
    "Attempt",
    "Backoff",
    "Busy",
    "Cancelled",
    "CompensableStep",
    "CompensationExhausted",
    "CompensationPending",
    "CompensationResult",
    "CompletionFailed",
    "DeadlineExceeded",
    "DefinitionError",
    "DuplicateTransaction",
    "Handle",
    "Interrupted",
    "NoMessage",
    "NoTransaction",
    "NotPaused",
    "NotReceiving",
    "OwnershipLost",
    "RecordedError",
    "RecoveryReport",
    "Rejected",
    "Saga",
    "SagaError",
    "Status",
    "Step",
    "StepResult",
    "StillRunning",
    "StoreUnavailable",
    "Transaction",
    "UnknownTransaction",
    "Unloadable",
    "UnstorableValue",
    "UsageError",
    "Worker",
    "configure",
    "current",
    "flow",
    "ops",
    "recover",
    "recover_async",
    "register_type",
    "resource",
    "run_compensation",
    "run_compensation_async",
    "saga",
    "step",
]
