"""The last part of a forget, a prune and a rekey: no old byte may stay in the store's files."""

from sagadsl.core.errors import StoreUnavailable
from sagadsl.store.base import Store


def scrub(store: Store, done: str) -> None:
    """`done` says what has happened even if this fails."""
    try:
        store.scrub()
    except StoreUnavailable as error:
        raise StoreUnavailable(
            f"{done}, but the old bytes are still in its files. {error} Run this again to remove them.",
            transient=error.transient,
        ) from error
