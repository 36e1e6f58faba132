"""The list of transactions, and retrying all of a list."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from urllib.parse import quote, unquote

from starlette.responses import Response

from sagadsl import ops
from sagadsl.core.errors import ActionRefused, UsageError
from sagadsl.core.status import FAILED
from sagadsl.dashboard import wording
from sagadsl.dashboard.forms import signature
from sagadsl.dashboard.visit import Visit

PAGE = 50
BATCH = 1000


@dataclass(frozen=True)
class Filters:
    """With no status, the list is of what needs attention. The status "all" lifts that."""

    status: str
    saga: str
    since: str

    @classmethod
    def of(cls, visit: Visit) -> "Filters":
        status, saga, since = (visit.query.get(name, "").strip() for name in ("status", "saga", "since"))
        return cls(status.lower(), saga, since)

    @property
    def query(self) -> dict[str, str]:
        return asdict(self)

    def find(
        self, visit: Visit, limit: int, before: str | None, only_failed: bool = False
    ) -> list[ops.Record]:
        status = None if self.status in ("", "all") else self.status
        return ops.find(
            status=status or ("failed" if only_failed else None),
            attention=True if only_failed or not self.status else None,
            saga=self.saga or None,
            since=self.since or None,
            limit=limit,
            before=before,
            store=visit.store,
        )

    def failed(self, visit: Visit, page: int) -> Iterator[ops.Record]:
        before = None
        while records := self.find(visit, page, before, only_failed=True):
            yield from (record for record in records if record.status in FAILED)
            before = records[-1].cursor


def show(visit: Visit) -> Response:
    filters, stats = Filters.of(visit), ops.stats(store=visit.store)
    # The cursor of each page so far would grow without end, so "newer" is the browser's Back button.
    before = visit.query.get("before") or None
    records, any_failed, error = [], False, None
    try:
        records = filters.find(visit, PAGE + 1, before)
        any_failed = any(filters.failed(visit, PAGE))
    except UsageError as mistake:
        error = str(mistake)
    return visit.page(
        "list.html",
        400 if error else 200,
        stats=stats,
        filters=filters,
        records=records[:PAGE],
        before=before,
        older=records[PAGE - 1].cursor if len(records) > PAGE else None,
        any_failed=any_failed,
        error=error,
    )


def retry_all(visit: Visit) -> Response:
    """The form names each transaction and revision that it showed, and only those are retried."""
    filters, error = Filters.of(visit), None
    if visit.posted:
        try:
            return visit.redirect(visit.url(**filters.query), _retry_shown(visit))
        except UsageError as mistake:
            error = str(mistake)
    targets: list[str] = []
    groups: Counter[tuple[str, str | None]] = Counter()
    examples: dict[tuple[str, str | None], tuple[str, str]] = {}
    unfit, more = 0, False
    for record in filters.failed(visit, PAGE):
        if record.obstacle("retry"):
            unfit += 1
        elif more := len(targets) == BATCH:
            break
        else:
            targets.append(f"{record.revision} {quote(record.id, safe='')}")
            groups[group := (record.saga, wording.failed_function(record))] += 1
            examples.setdefault(group, (record.id, wording.gist(record)[1]))
    return visit.page(
        "retry_all.html",
        400 if error else 200,
        stats=ops.stats(store=visit.store),
        filters=filters,
        targets=targets,
        groups=[(*group, number, *examples[group]) for group, number in groups.most_common()],
        unfit=unfit,
        more=more,
        error=error,
    )


def _retry_shown(visit: Visit) -> str:
    signed, targets, retried = signature(visit), visit.form.getlist("target"), 0
    if len(targets) > BATCH:
        raise UsageError(f"At most {BATCH:,} transactions can be retried at a time.")
    for target in targets:
        revision, _, id = target.partition(" ")
        try:
            ops.retry(unquote(id), "new_key" in visit.form, revision=revision, **signed)
        except ActionRefused:
            continue
        retried += 1
    notice = (
        f"Retry recorded for {wording.count(retried, 'transaction')}. {wording.BY_RECOVERY}"
        if retried
        else ""
    )
    if changed := len(targets) - retried:
        notice += f" Left alone: {wording.count(changed, 'transaction')} that had changed since you looked."
    return notice.strip()
