"""The list of transactions, and retrying all of a list."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from urllib.parse import quote, unquote

from starlette.responses import Response

from sagadsl import ops
from sagadsl.core.errors import ActionRefused, UsageError
from sagadsl.core.status import FAILED
from sagadsl.dashboard import labels
from sagadsl.dashboard.context import RequestContext
from sagadsl.dashboard.forms import signature
from sagadsl.ops.queries import parse_labels, parse_statuses

PAGE = 50
BATCH = 1000


@dataclass(frozen=True)
class Filters:
    """With no status, the list is of what needs attention. The status "all" lifts that."""

    status: str
    saga: str
    since: str
    label: tuple[str, ...]  # each as name=value

    @classmethod
    def of(cls, context: RequestContext) -> "Filters":
        status, saga, since = (context.query.get(name, "").strip() for name in ("status", "saga", "since"))
        typed = (text for text in context.query.getlist("label") if text.strip())
        return cls(status.lower(), saga, since, tuple(dict.fromkeys(typed)))

    @property
    def query(self) -> dict[str, object]:
        return asdict(self)

    def scan(
        self,
        context: RequestContext,
        status: str,
        attention: bool,
        limit: int | None = None,
        before: str | None = None,
    ) -> Iterator[ops.Record]:
        return ops.scan(
            status=None if status in ("", "all") else status,
            attention=attention or None,
            saga=self.saga or None,
            labels=parse_labels(self.label),
            since=self.since or None,
            limit=limit,
            before=before,
            store=context.store,
        )

    def page(self, context: RequestContext, before: str | None) -> list[ops.Record]:
        """One more than a page, to tell whether another follows."""
        return list(self.scan(context, self.status, not self.status, PAGE + 1, before))

    def failed(self, context: RequestContext, limit: int | None = None) -> Iterator[ops.Record]:
        wanted = FAILED if self.status in ("", "all") else FAILED & parse_statuses(self.status)
        return self.scan(context, ",".join(wanted), False, limit) if wanted else iter(())


def show(context: RequestContext) -> Response:
    filters, stats = Filters.of(context), ops.stats(store=context.store)
    before = context.query.get("before") or None
    records, any_failed, error = [], False, None
    try:
        records = filters.page(context, before)
        any_failed = any(filters.failed(context, 1))
    except UsageError as mistake:
        error = str(mistake)
    return context.page(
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


def retry_all(context: RequestContext) -> Response:
    """The form names each transaction and revision that it showed, and only those are retried."""
    filters, error = Filters.of(context), None
    if context.posted:
        try:
            return context.redirect(context.url("/", **filters.query), _retry_shown(context))
        except UsageError as mistake:
            error = str(mistake)
    targets: list[str] = []
    groups: Counter[tuple[str, str | None]] = Counter()
    examples: dict[tuple[str, str | None], tuple[str, str]] = {}
    unfit, more = 0, False
    for record in filters.failed(context):
        if record.obstacle("retry"):
            unfit += 1
        elif more := len(targets) == BATCH:
            break
        else:
            targets.append(f"{record.revision} {quote(record.id, safe='')}")
            groups[group := (record.saga, labels.failed_function(record))] += 1
            examples.setdefault(group, (record.id, labels.gist(record)[1]))
    return context.page(
        "retry_all.html",
        400 if error else 200,
        stats=ops.stats(store=context.store),
        filters=filters,
        targets=targets,
        groups=[(*group, number, *examples[group]) for group, number in groups.most_common()],
        unfit=unfit,
        more=more,
        error=error,
    )


def _retry_shown(context: RequestContext) -> str:
    signed, targets, retried = signature(context), context.form.getlist("target"), 0
    if len(targets) > BATCH:
        raise UsageError(f"At most {BATCH:,} transactions can be retried at a time.")
    for target in targets:
        revision, _, id = target.partition(" ")
        try:
            ops.retry(unquote(id), "new_key" in context.form, revision=revision, **signed)
        except ActionRefused:
            continue
        retried += 1
    notice = (
        f"Retry recorded for {labels.count(retried, 'transaction')}. {labels.BY_RECOVERY}" if retried else ""
    )
    if changed := len(targets) - retried:
        notice += f" Left alone: {labels.count(changed, 'transaction')} that changed after you looked."
    return notice.strip()
