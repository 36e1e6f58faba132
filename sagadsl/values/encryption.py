"""Keys, and the sealing of one piece of text under a name.

The cipher is AES-256 in SIV mode (RFC 5297), from `cryptography`. It needs no nonce, so no number of values,
forks or restored snapshots can wear a key out. Equal texts look equal only if they are sealed under one name,
and every place in a store has a name of its own. Sealed text opens only under that name.

Sealed text is "!", the id of its key, ":" and the ciphertext in base64. No JSON begins like that.
"""

import os
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from binascii import a2b_base64, b2a_base64
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Final

from sagadsl.core.concurrency.imports import preload
from sagadsl.core.errors import Unloadable, UsageError
from sagadsl.core.text import QUOTES, printable, type_name

VARIABLE: Final = "SAGADSL_KEYS"
SEALED: Final = "!"
# This is shown in place of what cannot be opened. It is not JSON, so the codec would refuse it as a value.
UNOPENED: Final = "<encrypted>"
KEY_BYTES = 32
ID_DIGITS = 8

# A key comes with whatever surrounded it in an environment file, a JSON list or a chat window.
_SEPARATORS = re.compile(rf"(?:^|(?<=[\s,;\[]))b(?=['\"])|[\s,;\[\]{QUOTES}\ufeff\u200b]+")
_BASE64_KEY = re.compile(r"[A-Za-z0-9_+/-]{43}=?")
_HEX_KEY = re.compile(r"[0-9a-fA-F]{64}")


def new_key() -> str:
    return urlsafe_b64encode(os.urandom(KEY_BYTES)).decode()


class Keys:
    """The first key seals, and all of them open. Nothing shows more of a key than its id."""

    def __init__(self, secrets: Sequence[bytes]) -> None:
        preload(
            "cryptography.exceptions",
            "cryptography.hazmat.primitives.ciphers.aead",
            "cryptography.hazmat.primitives.hashes",
            "cryptography.hazmat.primitives.kdf.hkdf",
        )
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESSIV
        from cryptography.hazmat.primitives.hashes import SHA256
        from cryptography.hazmat.primitives.kdf.hkdf import HKDF

        self._secrets = tuple(secrets)
        self._ciphers: dict[str, AESSIV] = {}
        for secret in secrets:
            id = HKDF(SHA256(), ID_DIGITS // 2, None, b"sagadsl key id").derive(secret).hex()
            # SIV takes two keys of AES-256 in one.
            self._ciphers[id] = AESSIV(HKDF(SHA256(), 64, None, b"sagadsl AES-SIV").derive(secret))
        self.id = next(iter(self._ciphers))  # of the first key
        self._prefix = f"{SEALED}{self.id}:"
        self._encrypt = self._ciphers[self.id].encrypt
        self._invalid = InvalidTag

    def __repr__(self) -> str:
        return f"<Keys {', '.join(self._ciphers)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A child of `multiprocessing` gets its parent's keys through a pipe."""
        return Keys, (self._secrets,)

    def is_current(self, stored: str) -> bool:
        """Whether this was sealed with the first key."""
        return stored.startswith(self._prefix)

    def seal(self, text: str, name: str) -> str:
        ciphertext = self._encrypt(text.encode(), [name.encode()])
        return self._prefix + b2a_base64(ciphertext, newline=False).decode()

    def open(self, stored: str, name: str) -> str:
        cipher = self._ciphers.get(_key_id(stored))
        if cipher is None:
            raise _lacking(stored, f"this process has only {', '.join(self._ciphers)}")
        try:
            body = stored[len(self._prefix) :]
            ciphertext = a2b_base64(body)
            # Decoding overlooks some changes, such as one to the spare bits of the last character.
            if stored[len(self._prefix) - 1 :] == ":" + b2a_base64(ciphertext, newline=False).decode():
                return cipher.decrypt(ciphertext, [name.encode()]).decode()
        except (self._invalid, ValueError):
            pass
        raise Unloadable(
            "An encrypted value was altered, or moved here from another place. Restore it from a backup, or "
            "settle the transaction's steps by hand and resolve it with force."
        )


def _key_id(stored: str) -> str:
    return stored[len(SEALED) : len(SEALED) + ID_DIGITS]


def _lacking(stored: str, what_there_is: str) -> Unloadable:
    return Unloadable(
        f"A value is encrypted under the key with the id {printable(_key_id(stored))}, and {what_there_is}. "
        f"Add that key to {VARIABLE} or configure(keys=)."
    )


def is_sealed(stored: str) -> bool:
    return stored[:1] == SEALED


def seal(keys: Keys | None, text: str, name: str) -> str:
    """Without keys, the text stays as it is."""
    return text if keys is None else keys.seal(text, name)


def unseal(keys: Keys | None, stored: str, name: str) -> str:
    """Return the text, or raise Unloadable. Text that was stored in clear is returned as it is."""
    if not is_sealed(stored):
        return stored
    if keys is None:
        raise _lacking(stored, "this process has no key")
    return keys.open(stored, name)


# Reading keys. A mistake is returned, not raised, since error trackers show the variables of every frame
# that an exception has passed through.


def parse(given: object, source: str) -> Keys | UsageError | None:
    """Read one key or a list of them, as text or bytes. `source` says where they came from."""
    if isinstance(given, Keys):
        return given
    entries = [given] if isinstance(given, str | bytes) else given
    if not isinstance(entries, list | tuple):
        return UsageError(
            f"{source} takes a list of keys, the first of which writes, not a {type_name(given)}."
        )
    words: list[str | bytes] = []
    for entry in entries:
        if not isinstance(entry, str | bytes):
            return UsageError(f"{source} holds a {type_name(entry)} in place of a key, which is text.")
        words += _words(entry)
    if entries and not words:
        return UsageError(f"{source} is empty. Is the variable that should hold the key set?")
    secrets = []
    for number, word in enumerate(words, 1):
        if (secret := _secret(word)) is None:
            return UsageError(
                f"Entry {number} of {source} is not a key (it is not shown, and has {len(word)} characters). "
                "A key is 32 random bytes in base64 or hex: make one with `sagadsl keygen`, and separate "
                "several with commas."
            )
        secrets.append(secret)
    try:
        return Keys(secrets) if secrets else None
    except ImportError:
        return UsageError(f"{source} needs cryptography: install sagadsl with the extra `encryption`.")


def _words(entry: str | bytes) -> Sequence[str | bytes]:
    if isinstance(entry, bytes):
        if len(entry) == KEY_BYTES and not entry.isascii():  # These are the random bytes themselves.
            return [entry]
        entry = entry.decode(errors="replace")
    return [word for word in _SEPARATORS.split(entry) if word]


def _secret(word: str | bytes) -> bytes | None:
    if isinstance(word, bytes):
        return word
    if _HEX_KEY.fullmatch(word):
        return bytes.fromhex(word)
    return urlsafe_b64decode(word.rstrip("=") + "=") if _BASE64_KEY.fullmatch(word) else None


@lru_cache(8)
def _parse_variable(text: str) -> Keys | str | None:
    found = parse(text, VARIABLE) if text.strip().strip(QUOTES) else None
    return str(found) if isinstance(found, UsageError) else found


def from_environment() -> Keys | None:
    found = _parse_variable(os.environ.get(VARIABLE, ""))
    if isinstance(found, str):
        raise UsageError(found)
    return found
