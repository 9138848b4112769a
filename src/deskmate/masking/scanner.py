"""The exact form of each provider's tokens, from the rules that Kingfisher keeps. No token is ever verified.

Only the rules' patterns are used. Their filters are meant for reports, and drop real tokens of some providers.
"""

import contextlib
import json
import os
import re
from functools import cache
from pathlib import Path

from deskmate.wire import home

_PROVIDERS = (
    *("1password", "age-", "anthropic", "atlassian", "aws-amazon", "databricks", "digitalocean", "dockerhub"),
    *("doppler", "gcp-api", "github", "gitlab", "grafana", "groq", "huggingface", "linear", "npm", "openai"),
    *("openrouter", "perplexity", "postman", "pulumi", "pypi", "replicate", "rubygems", "sendgrid", "sentry"),
    *("shopify", "slack", "stripe", "supabase-management", "tailscale", "vault", "xai"),
)


def token_length(candidate: str) -> int:
    """How much of the candidate's start is a token, or 0. It is judged alone, so its surroundings cannot hide it."""
    return max((found.end() for rule in _rules() if (found := rule.match(candidate))), default=0)


@cache
def _rules() -> list[re.Pattern[str]]:
    """Python takes the flag `(?i)` only for a whole pattern."""
    return [
        re.compile(pattern.replace("(?i)", "").replace(r"\z", r"\Z"), re.IGNORECASE if "(?i)" in pattern else 0)
        for pattern in _patterns()
    ]


def _patterns() -> list[str]:
    """Kept in a file, since Kingfisher takes two seconds to load its rules."""
    from importlib.metadata import version

    file = Path(home.home(), "scanner", f"{version('kingfisher-secret-scanner')}.json")
    with contextlib.suppress(OSError, ValueError):
        providers, patterns = json.loads(file.read_bytes())
        if tuple(providers) == _PROVIDERS:
            return list(patterns)
    from kingfisher_sdk import Rules

    rules = Rules(confidence="high", cache=False)
    ids = [rule["id"] for rule in rules.metadata() if rule["id"].partition(".")[2].startswith(_PROVIDERS)]
    patterns = [rules.detail(name)["detection_regex"] for name in ids]
    with contextlib.suppress(OSError):
        file.parent.mkdir(exist_ok=True)
        draft = file.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps([_PROVIDERS, patterns]))
        draft.replace(file)
    return list(patterns)
