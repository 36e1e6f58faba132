import contextlib
import os
import types

import sagadsl
from sagadsl.testing import inject
from trips import Trip

os.environ["OTEL_SDK_DISABLED"] = "true"

# page: OTLPSpanExporter

pages = []
pager = types.SimpleNamespace(trigger=lambda summary, key: pages.append((key, summary)))

# page: on_alert

with inject(Trip.hotel, TimeoutError), contextlib.suppress(TimeoutError):
    Trip("Rome").run(id="trip-7")
[(key, summary)] = pages
assert key == "trip-7/in_doubt"
assert "Trip 'trip-7' (compensated, step hotel): A step may or may not have taken effect" in summary
