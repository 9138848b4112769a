"""What an issue tracker's form adds to a report, and says nothing of its subject."""

import re

_COMMENT = re.compile(r"^ {0,3}<!--(?:(?!<!--).)*?-->", re.MULTILINE | re.DOTALL)
_FENCES = ("```", "~~~")
_HEADING = re.compile(r"(#{2,6}) [^`_(]{1,80}|(\*\*)[^*`_(]{1,60}\*\*:?")  # one with code in it is the reporter's
_BOX = re.compile(r"[-*] \[[ xX]\] .*")
_LABEL = re.compile(r"\A\*\*[^*`_(]{1,40}(?<!Error)(?<!Exception)(?::\*\*|\*\*:) *")
_VERSION = re.compile(r"[-* ]{0,4}[\w.-]{1,30}(?: [\w.-]{1,30})?(?: *+:| *+==|  ) *+v?\d+\.\d[\w.+-]*+(?: [-(\[].*)?")
_LIST_OF_VERSIONS = 3  # lines; fewer may be settings or results


def without_boilerplate(text: str) -> str:
    """Comments, headings, ticked boxes and lists of versions go, unless the text has nothing else."""
    lines = _COMMENT.sub("", text).strip().splitlines()
    versions = {line for line in lines[1:] if _VERSION.fullmatch(line.strip())}
    if len(versions) >= _LIST_OF_VERSIONS:
        lines = [line for line in lines if line not in versions]
    kept, in_code = [], False
    for number, line in enumerate(lines):
        bare = line.strip()
        if bare.startswith(_FENCES) and bare.count(bare[:3]) == 1:
            in_code = not in_code
        elif in_code or (number == 0 and not _starts_with_form(lines)):
            kept.append(line)
        elif not _HEADING.fullmatch(bare) and not _BOX.fullmatch(bare):
            kept.append(_LABEL.sub("", line))
    return "\n".join(kept).strip() or text


def _starts_with_form(lines: list[str]) -> bool:
    """A first heading is no title if there are others like it."""
    headings = (_HEADING.fullmatch(line.strip()) for line in lines)
    first, *others = (heading and (heading[1] or heading[2]) for heading in headings)
    return bool(first) and first in others
