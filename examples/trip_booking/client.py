"""A provider's client. Like a real vendor's, it knows nothing of sagas."""

import json
from contextlib import closing
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit


class ProviderError(Exception):
    """The provider answered with an error, which does not prove that it did nothing."""


class SoldOut(ProviderError):
    """The provider refused, and booked nothing."""


@dataclass
class Client:
    url: str
    timeout: float = 30

    def book(self, key: str, customer: str) -> str:
        """Return the booking's reference. A repeat with the same key returns the same booking."""
        return self.post("/book", key=key, customer=customer)["reference"]

    def cancel(self, key: str) -> None:
        """Cancel the booking with this key, whether it has been made or is still on its way."""
        self.post("/cancel", key=key)

    def post(self, path: str, **body: object) -> Any:
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=self.timeout)) as connection:
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            text = response.read()
        if response.status == HTTPStatus.CONFLICT:
            raise SoldOut(f"{self.url} has nothing free")
        if response.status != HTTPStatus.OK:
            raise ProviderError(f"{self.url}{path} answered {response.status} {response.reason}")
        return json.loads(text)
