"""Has SQLAlchemy report to the attempt in progress. Outside an attempt, each hook only reads a variable.

SQLAlchemy's events serve where there is one. It has none for changing or deleting an object that is already
loaded, for closing as opposed to rolling back, or for looking up a scoped session. Those are wrapped.
"""

import sys
import threading
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

from sagadsl.core.concurrency.mutex import guarded
from sagadsl.engine.frameworks.sqlalchemy.changes import Changes

watching: ContextVar[Changes | None] = ContextVar("sagadsl.sqlalchemy", default=None)
# For each thread of ours that is in the user's code, the sessions that `scoped_session` has handed it.
thread_sessions: dict[int, set[Any]] = {}
Report = Callable[..., None]  # It gets the attempt's changes, and then the hook's own arguments.


def _listen(target: type, event: str, report: Report) -> None:
    def listener(*args: Any) -> None:
        if (changes := watching.get()) is not None and not changes.ended:
            report(changes, *args)

    sys.modules["sqlalchemy.event"].listen(target, event, listener)


def _before(cls: type, name: str, report: Report) -> None:
    method = getattr(cls, name)

    @wraps(method)
    def reporting(*args: Any, **kwargs: Any) -> Any:
        if (changes := watching.get()) is not None and not changes.ended:
            report(changes, *args)
        return method(*args, **kwargs)

    setattr(cls, name, reporting)


def _leaving(changes: Changes, owner: Any, exception_type: type | None, *_: Any) -> None:
    """Whoever leaves a `with` block by an exception knows that its changes are gone."""
    if exception_type is not None:
        changes.forget(getattr(owner, "sync_session", None) or getattr(owner, "sync_connection", owner))


def _hook_core(module: Any) -> None:
    def ran(changes: Changes, connection: Any, cursor: Any, statement: str, *_: Any) -> None:
        changes.statement_ran(connection, statement, cursor)

    def failed(changes: Changes, context: Any) -> None:
        if context.connection is not None and context.statement is not None:
            changes.statement_failed(context.connection)

    def rolled_back(changes: Changes, connection: Any, name: str, *_: Any) -> None:
        changes.savepoint_rolled_back(name, connection)

    _listen(module.Engine, "begin", Changes.transaction_begins)
    _listen(module.Engine, "after_cursor_execute", ran)
    _listen(module.Engine, "handle_error", failed)
    _listen(module.Engine, "rollback_savepoint", rolled_back)
    _before(module.Connection, "close", Changes.closing)
    _before(module.Connection, "__exit__", _leaving)


def _hook_orm(module: Any) -> None:
    def attached(changes: Changes, session: Any, row: Any) -> None:
        changes.object_changed(session, module.attributes.instance_state(row))

    def changed(changes: Changes, state: Any, *_: Any) -> None:
        changes.object_changed(state.session, state)

    def deleted(changes: Changes, session: Any, state: Any, *_: Any) -> None:
        changes.object_changed(session, state)

    _listen(module.Session, "after_attach", attached)
    _listen(module.Session, "before_flush", lambda changes, session, *_: changes.flush_begins(session))
    _before(module.InstanceState, "_modified_event", changed)
    _before(module.Session, "_delete_impl", deleted)
    _before(module.Session, "close", Changes.closing)
    _before(module.Session, "__exit__", _leaving)
    _hook_scoped_sessions(sys.modules["sqlalchemy.util"].ThreadLocalRegistry)


def _hook_scoped_sessions(registry: Any) -> None:
    look_up = registry.__call__

    @wraps(look_up)
    def noting(self: Any) -> Any:
        found = look_up(self)
        sessions = thread_sessions.get(threading.get_ident())
        if sessions is not None and isinstance(found, sys.modules["sqlalchemy.orm"].Session):
            sessions.add(found)
        return found

    registry.__call__ = noting


def _hook_asyncio(module: Any) -> None:
    _before(module.AsyncSession, "__aexit__", _leaving)
    _before(module.AsyncConnection, "__aexit__", _leaving)


# Each module has a name that it defines late, which shows that no thread is still importing it.
_unhooked = {
    "sqlalchemy": ("create_engine", _hook_core),
    "sqlalchemy.orm": ("Session", _hook_orm),
    "sqlalchemy.ext.asyncio": ("AsyncSession", _hook_asyncio),
}
_installing = guarded(threading.Lock())


def install() -> None:
    """Hook the parts of SQLAlchemy that the application has imported by now, each of them once."""
    for name, (sign, hook) in list(_unhooked.items()):
        module = sys.modules.get(name)
        if hasattr(module, sign):
            with _installing:
                if name in _unhooked:
                    hook(module)
                    del _unhooked[name]
