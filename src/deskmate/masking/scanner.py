"""The exact form of each provider's tokens, from the rules that Kingfisher keeps. No token is ever verified.

Only the rules' patterns are used. Their filters are meant for reports, and drop real tokens of some providers.

Kingfisher takes two seconds to give its patterns, so they are kept in a file. The first time, the event loop does not
wait for them: every candidate counts as a token until they have come, which can mask too much but never too little.
"""

import asyncio
import contextlib
import json
import os
import re
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from deskmate.wire import home

_PROVIDERS = (
    *("1password", "age-", "anthropic", "atlassian", "aws-amazon", "databricks", "digitalocean", "dockerhub"),
    *("doppler", "gcp-api", "github", "gitlab", "grafana", "groq", "huggingface", "linear", "npm", "openai"),
    *("openrouter", "perplexity", "postman", "pulumi", "pypi", "replicate", "rubygems", "sendgrid", "sentry"),
    *("shopify", "slack", "stripe", "supabase", "tailscale", "vault", "xai"),
    *("alibaba-access", "artifactory-api", "bitbucket-data", "buildkite-user", "circleci-personal", "docker-swarm"),
    *("elastic-cloud", "figma-personal", "heroku-api-key-v2", "langchain", "mongodb-atlas-service", "notion"),
    *("nvidia", "pinecone", "planetscale", "sendinblue", "vercel", "weights-and-biases"),
)


class Scanner:
    """The rules, loaded when text first looks like a token."""

    def __init__(self) -> None:
        self._rules: list[re.Pattern[str]] | None = None
        self._building: Future[None] | None = None
        self._has_guessed = False
        self._lock = threading.Lock()

    @property
    def is_loaded(self) -> bool:
        return self._rules is not None

    def token_length(self, candidate: str) -> int:
        """How much of the candidate's start is a token, or 0. It is judged alone, so nothing around it can hide it."""
        if self._rules is None:
            self._load()
        if self._rules is None:
            self._has_guessed = True
            return len(candidate)
        return max((found.end() for rule in self._rules if (found := rule.match(candidate))), default=0)

    async def stop_guessing(self) -> bool:
        """Wait for the rules if they are on their way. False if no candidate has had to be judged without them."""
        if self._building:
            await asyncio.shield(asyncio.wrap_future(self._building))
        return self._has_guessed

    def _load(self) -> None:
        with self._lock:
            if not self._building and (patterns := _stored_patterns()):
                self._compile(patterns)
            elif not self._building:
                thread = ThreadPoolExecutor(1)
                self._building = thread.submit(lambda: self._compile(_kingfisher_patterns()))
                thread.shutdown(wait=False)
        if self._building and not _on_event_loop():
            self._building.result()

    def _compile(self, patterns: list[str]) -> None:
        """Python takes the flag `(?i)` only for a whole pattern."""
        self._rules = [
            re.compile(pattern.replace("(?i)", "").replace(r"\z", r"\Z"), re.IGNORECASE if "(?i)" in pattern else 0)
            for pattern in patterns
        ]


SCANNER = Scanner()


def _on_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _file() -> Path:
    from importlib.metadata import version

    return Path(home.home(), "scanner", f"{version('kingfisher-secret-scanner')}.json")


def _stored_patterns() -> list[str]:
    with contextlib.suppress(OSError, ValueError):
        providers, patterns = json.loads(_file().read_bytes())
        if tuple(providers) == _PROVIDERS:
            return list(patterns)
    return []


def _kingfisher_patterns() -> list[str]:
    from kingfisher_sdk import Rules

    rules, file = Rules(confidence="high", cache=False), _file()
    ids = [rule["id"] for rule in rules.metadata() if rule["id"].partition(".")[2].startswith(_PROVIDERS)]
    patterns = [rules.detail(name)["detection_regex"] for name in ids]
    with contextlib.suppress(OSError):
        file.parent.mkdir(exist_ok=True)
        draft = file.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps([_PROVIDERS, patterns]))
        draft.replace(file)
    return list(patterns)
