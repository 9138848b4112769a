"""Team tokens. The file holds their hashes, and is read at every use, so a revocation needs no message."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime

import msgspec
from filelock import FileLock

from deskmate.base.errors import BadInput, Denied, NotFound, SettingsError
from deskmate.system.files import patiently
from deskmate.wire import home

_VERSION = 1
_NAME = re.compile(r"\w[\w.@+-]{0,63}")


class Token(msgspec.Struct, frozen=True):
    """One token's hash and rights."""

    name: str
    sha256: str  # the secret is 256 random bits, so a slow hash would add nothing
    root: str
    groups: tuple[str, ...]
    editor: bool
    created: datetime
    expires: datetime | None

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires.timestamp() <= datetime.now(UTC).timestamp()


class _Header(msgspec.Struct):
    version: int


class _File(_Header):
    tokens: list[Token]


class Tokens:
    """A broken file raises `SettingsError`, and so admits nobody."""

    def __init__(self) -> None:
        self._path = os.path.join(home.home(), "tokens.json")
        self._data: bytes | None = None
        self._by_hash: dict[str, Token] = {}

    def all(self) -> list[Token]:
        return list(self._load().values())

    def check(self, secret: str) -> Token:
        token = self._load().get(_digest(secret))
        if not token:
            raise Denied("the token is unknown or revoked")
        if token.expired:
            raise Denied(f"the token of {token.name} expired at {token.expires:%Y-%m-%d %H:%M %Z}")
        return token

    def add(self, name: str, root: str, groups: Iterable[str], *, editor: bool, expires: datetime | None) -> str:
        """The secret, which is kept nowhere."""
        if not _NAME.fullmatch(name):
            raise BadInput("a token's name has 1 to 64 letters, digits and . _ @ + -, and starts with no punctuation")
        secret = "dm_" + secrets.token_urlsafe(32)
        now = datetime.now(UTC).replace(microsecond=0)
        with self._lock():
            tokens = self.all()
            if any(token.name.casefold() == name.casefold() for token in tokens):
                raise BadInput(f"{name} has a token already; revoke it first, or choose another name")
            self._save([*tokens, Token(name, _digest(secret), root, tuple(groups), editor, now, expires)])
        return secret

    def revoke(self, name: str) -> Token:
        with self._lock():
            tokens = self.all()
            token = next((token for token in tokens if token.name.casefold() == name.casefold()), None)
            if not token:
                raise NotFound(f"no token is named {name}; see `deskmate token list`")
            self._save([other for other in tokens if other is not token])
        return token

    def _lock(self) -> FileLock:
        return FileLock(os.path.join(home.private_folder(), "tokens.lock"))

    def _load(self) -> dict[str, Token]:
        try:
            with open(self._path, "rb", buffering=0) as file:
                data = file.read()
            if data != self._data:
                if (version := msgspec.json.decode(data, type=_Header).version) != _VERSION:
                    raise SettingsError(f"{self._path} has format {version}, and this deskmate reads {_VERSION}")
                self._by_hash = {token.sha256: token for token in msgspec.json.decode(data, type=_File).tokens}
                self._data = data
        except FileNotFoundError:
            return {}
        except (OSError, msgspec.DecodeError) as error:
            raise SettingsError(f"{self._path} cannot be read: {error}") from None
        return self._by_hash

    def _save(self, tokens: list[Token]) -> None:
        draft = self._path + ".new"
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(_File(_VERSION, tokens))) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        patiently(os.replace, draft, self._path)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
