"""Tokens whose form is unmistakable. A fixed prefix makes a candidate, and the scanner's rules decide."""

import base64
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from deskmate.masking.scanner import SCANNER

# Only the scanner's rules for these count. Those that go by a nearby word or by entropy hit ordinary code.
PREFIXES = (
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "ATAT"),  # GitHub, Atlassian
    *("glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glagent-"),  # GitLab
    *("glft-", "glffct-", "glimt-", "glsoat-", "GR1348941", "BBDC-"),  # more of GitLab's, Bitbucket
    *("CCIPAT_", "bkua_", "AKCp", "SWMTKN-1-"),  # builds
    *("LTAI", "HRKU-", "vcp_", "vck_", "sb_secret_", "pscale_", "mdb_sa_sk_", "essu_"),  # hosts and databases
    *("ntn_", "figd_", "xkeysib-", "xoxd-", "nvapi-", "lsv2_", "wandb_v1_", "pcsk_"),  # other services
    *("ABSK", "AIza", "dop_v1_", "doo_v1_", "dor_v1_", "dapi", "sbp_", "tskey-api-"),  # clouds
    *("hvs.", "hvb.", "dp.pt.", "ops_eyJ", "pul-", "AGE-SECRET-KEY-1"),  # stores of secrets
    *("npm_", "pypi-AgE", "rubygems_", "dckr_pat_", "dckr_oat_"),  # registries
    *("sk-", "hf_", "gsk_", "xai-", "pplx-", "r8_"),  # models
    *("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xoxc-", "xapp-", "hooks.slack.com/"),
    *("sk_live_", "sk_test_", "rk_live_", "rk_test_", "shpat_", "shpca_", "shppa_", "shpss_"),  # Stripe, Shopify
    *("SG.", "lin_api_", "PMAK-", "glsa_", "glc_", "sntryu_", "sntrys_"),
)
# The scanner has no rule for these, or reports them only in pairs, of which a line or a hunk may show one half.
_OWN_FORMS = {
    prefix: re.compile(rest, re.ASCII)
    for prefixes, rest in (
        (("AKIA", "ASIA"), r"[A-Z0-9]{16}(?![A-Za-z0-9])"),  # AWS: a key's id
        (("IQoJb3JpZ2luX2",), r"[A-Za-z0-9+/]{100,}=*"),  # AWS: a session
        (("GOCSPX-",), r"[\w-]{28}(?![\w-])"),  # Google: a client's secret
        (("ya29.",), r"[\w.-]{60,}[\w-]"),  # Google: an access token
        (("sk-ant-oat01-", "sk-ant-ort01-"), r"[\w-]{80,}"),  # Anthropic's OAuth
        (("whsec_", "nfp_"), r"[A-Za-z0-9]{32,}(?!\w)"),  # Stripe's webhooks, Netlify
        (("fm2_",), r"[A-Za-z0-9+/]{100,}=*"),  # Fly
    )
    for prefix in prefixes
}
_ENCODED_PEM = "LS0tLS1CRUdJTi"  # "-----BEGIN" in base64, as in a Kubernetes secret
_BY_LETTER = groupby(sorted((*_OWN_FORMS, *PREFIXES, _ENCODED_PEM), key=itemgetter(0)), itemgetter(0))
# Grouped so, since `re` tries the branches one by one.
_STARTS = "|".join(f"{first}(?:{'|'.join(re.escape(each[1:]) for each in group)})" for first, group in _BY_LETTER)
_PREFIX = re.compile(_STARTS)
# Escapes end in a letter or a digit, but part two words: those of strings and URLs, and a terminal's colours.
_ESCAPES = (r"\\[nrt]", r"\\u00[0-9A-Fa-f]{2}", r"\\x[0-9A-Fa-f]{2}", r"%[0-9A-Fa-f]{2}", r"[\[0-9]m", r"\[K")
_BOUNDARY = re.compile("|".join(["(?<![A-Za-z0-9])", *(f"(?<={escape})" for escape in _ESCAPES)]))
_WORD = re.compile(r"[\w-]*", re.ASCII)
_DOTTED_WORD = re.compile(r"[\w.+/=-]*[\w=-]", re.ASCII)
_BASE64 = re.compile(r"[A-Za-z0-9+/]+=*")

# These have no prefix, and are known by the name before them or by a mark within.
_AWS_NAME = r"(?i:aws_?secret_?key|secret_?access_?key)[\\\"' \t:=>]{1,12}"
_NAMED = re.compile(
    rf"{_AWS_NAME}([A-Za-z0-9+/]{{40}})(?![A-Za-z0-9+/])"
    r"|AccountKey=([A-Za-z0-9+/]{86}==)|SharedAccessKey=([A-Za-z0-9+/]{43}=)"  # Azure
)
_INNER_MARKS = (".atlasv1.", "JQQJ99")  # Terraform Cloud; Azure and Azure DevOps
_MARKED = re.compile(r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}|[A-Za-z0-9]{52}JQQJ99[A-Za-z0-9]{26}", re.ASCII)
_NAME_REACH = 40
_NAMED_LENGTH = 40
# An Entra application's secret. It may hold a tilde, and so is no run of the usual characters.
_ENTRA = re.compile(r"Q~(?<=(?<![\w~.-])[\w~.-]{3}\dQ~)[\w~.-]{31,34}(?![\w~-])", re.ASCII)
_BEFORE_ENTRA_MARK = 4

# The same, loosely and for ripgrep: it matches in every file that holds a token.
FILE_PATTERN = rf"(?-u)\b(?:{_STARTS})[\w.+/=-]{{16}}"
FILE_PATTERN += rf"|(?:{'|'.join(_ESCAPES)}|_)(?:{_STARTS})[\w.+/=-]{{16}}"
FILE_PATTERN += (
    rf"|{_AWS_NAME}[A-Za-z0-9+/]{{40}}|AccountKey=|SharedAccessKey=|{'|'.join(map(re.escape, _INNER_MARKS))}"
)
FILE_PATTERN += r"|\dQ~[\w~.-]{31}"


def entra_secrets(text: str) -> Iterator[tuple[int, int]]:
    found = (match for match in _ENTRA.finditer(text) if not _is_placeholder(match[0]))
    return ((match.start() - _BEFORE_ENTRA_MARK, match.end()) for match in found)


def may_hold_token(text: str, start: int, end: int) -> bool:
    """Of one run, as for `tokens_in`."""
    return _has_sign(text[start:end]) or "key" in text[max(0, start - _NAME_REACH) : start + 2].lower()


@lru_cache(maxsize=256)
def _has_sign(run: str) -> bool:
    """An answer has the same paths many times."""
    return bool(_PREFIX.search(run)) or "key" in run.lower() or any(mark in run for mark in _INNER_MARKS)


def tokens_in(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans of the tokens in one unbroken run of the characters that tokens are made of."""
    position = start
    while prefix := _PREFIX.search(text, position, end):
        position = prefix.end()
        if _BOUNDARY.match(text, prefix.start()) and (length := _length(text, prefix, end)):
            position = prefix.start() + length
            yield prefix.start(), position
    if end - start >= _NAMED_LENGTH and "key" in text[max(0, start - _NAME_REACH) : end].lower():
        for found in _NAMED.finditer(text, max(0, start - _NAME_REACH), end):
            span = found.span(found.lastindex or 0)
            if not _is_placeholder(text[span[0] : span[1]]):
                yield span
    if end - start >= _NAMED_LENGTH and any(text.find(mark, start, end) >= 0 for mark in _INNER_MARKS):
        yield from (found.span() for found in _MARKED.finditer(text, start, end) if not _is_placeholder(found[0]))


def _length(text: str, prefix: re.Match[str], end: int) -> int:
    start = prefix.start()
    if form := _OWN_FORMS.get(prefix[0]):
        found = form.match(text, prefix.end())
        return found.end() - start if found and not _is_placeholder(found[0]) else 0
    if prefix[0] == _ENCODED_PEM:
        encoded = _run(_BASE64, text, start, end)
        is_private = len(encoded) > 100 and b"PRIVATE KEY" in base64.b64decode(encoded[:64])
        return len(encoded) if is_private else 0
    word, dotted = _run(_WORD, text, start, end), _run(_DOTTED_WORD, text, start, end)
    body = dotted[len(prefix[0]) :]
    if not _may_be_random(body) or _is_placeholder(body):
        return 0
    with_prefix = prefix[0] + _run(_WORD, text, prefix.end(), end)
    length = max(SCANNER.token_length(candidate) for candidate in {dotted, with_prefix})
    return max(length, len(word)) if length else 0


def _run(pattern: re.Pattern[str], text: str, start: int, end: int) -> str:
    found = pattern.match(text, start, min(end, start + 8192))
    return found[0] if found else ""


def _may_be_random(body: str) -> bool:
    """Spares loading the scanner for a name such as `npm_config_registry`."""
    mixed_case = body not in (body.lower(), body.upper())
    return len(body) >= 16 and (mixed_case or sum(map(str.isdigit, body)) >= 3)


def _is_placeholder(value: str) -> bool:
    return len(set(value)) < 8 or any(word in value.lower() for word in ("example", "x" * 12))
