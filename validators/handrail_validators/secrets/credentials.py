"""Finds credentials: by the prefix that their issuer gives them, or by where they stand."""

import re
from collections.abc import Iterator

from handrail_validators.secrets.placeholders import is_stand_in

PREFIX = (
    r"(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|gl(?:pat|rt|ptt)-|hf_|hr_"
    r"|xox[abeprs]-|xapp-|npm_|pypi-|AIza|ya29\.|GOCSPX-|SG\.|do[opr]_v1_|shp(?:at|ss|ca)_|gsk_"
    r"|dckr_pat_|hv[sb]\.|lin_api_|ntn_|xai-|pplx-|r8_|dapi(?=[\da-f]{8})|ATATT|AGE-SECRET-KEY-|eyJ"
    r"|A[KS]IA|SK(?=[\da-f]{16}))"
)
KEY_BEGINS = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----")

_TOKEN = re.compile(rf"({PREFIX})[\w-]{{16,}}+(?:\.[\w-]{{6,}}+)*+(?:\.\.\.|…)?", re.ASCII)
_KEY_BODY = re.compile(
    rf"{KEY_BEGINS.pattern}(?:\s|\\[rn]|[>\"'+]|[A-Z][\w-]{{2,20}}: [^\n\\]{{1,80}}+){{0,200}}+"
    r"((?:[A-Za-z\d+/=]{16,}+(?:\s|\\[rn]|[>\"']){0,24}+)++"
    r"(?:(?:[A-Za-z\d+/=]{1,15}+(?:\s|\\[rn]){0,24}+){1,2}(?=-----))?)"
)
_NAME = (
    r"(?:pass(?:word|wd|phrase)|\bpwd|_pass|_pwd|secret|token|credential"
    r"|(?:api|access|account|private|secret|signing|encryption|master|auth)[ _-]?key)"
)
_PLACED = [
    re.compile(pattern)
    for pattern in (
        r"://[^\s:/@]{0,100}+:([^\s/@]{6,200}+)@",
        r"\b(?:Bearer|Basic) ([\w.~+/-]{16,}+=*+)",
        r"hooks\.slack\.com/services/(T\w++/B\w++/\w++)",
        r"discord(?:app)?\.com/api/webhooks/\d++/([\w-]{30,}+)",
        r"(?<![\d:])(\d{8,10}:AA[\w-]{33})",  # Telegram
        r"\b(?:mysql\w*|mariadb)\b[^\n]{0,100}? -p['\"]?([^\s'\"]{8,200}+)",
        r"\bcurl\b[^\n]{0,200}? (?:-u|--user) ['\"]?[^\s:]{1,100}+:([^\s'\"]{8,200}+)",
        rf"(?i){_NAME}(?:_?(?:key|base|value))?[\"'`*\]]{{0,3}}+"
        r"(?: ?(?:[:=]|=>|:=)|(?: (?:for|to|of|on) [^\n.:=]{1,40}?)?"
        r" (?:is|was|set to|reset to)(?: now)?:?)"
        r"[\s\"'`*]{0,8}+([^\s\"'`;,]{8,500}+)",
    )
]
_CODE = re.compile(r"[(\[]|^[A-Za-z_][\w-]*(?:[./:]+[A-Za-z_][a-z_-]*\d{0,3})+$|^[/~.]|^\w+://")
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|v?\d{1,4}+)(?:[_-]|$))++")
_NAMES_ANOTHER_THING = re.compile(r"(?i)(?:page|next|continuation|csrf|sync|max|idempotency)\w?$")
_MAY_HOLD_ONE = re.compile(r"[!-~]{8}(?<![A-Za-z]{8})")


def credentials(text: str) -> Iterator[tuple[int, int, str]]:
    if not _MAY_HOLD_ONE.search(text) and not re.search(r"\w{20}", text):
        return
    for found in _KEY_BODY.finditer(text):
        body = re.sub(r"(?:\s|\\[rn]|[>\"'])++\Z", "", found[1][-30:])
        if len(found[1]) >= 40 and not text.startswith(("...", "…"), found.end()):
            yield found.start(1), found.end(1) - len(found[1][-30:]) + len(body), "private_key"
    for found in _TOKEN.finditer(text):
        rest = found[0][len(found[1]) :]
        if (found[1] != "eyJ" or "." in rest) and _is_random(rest):
            yield *found.span(), "credential"
    for pattern in _PLACED:
        for found in pattern.finditer(text):
            value = found[1].rstrip(".*)")
            other = _NAMES_ANOTHER_THING.search(text, max(0, found.start() - 14), found.start())
            if _is_random(value) and not (other or _CODE.search(value)):
                yield found.start(1), found.start(1) + len(value), "credential"


def _is_random(value: str) -> bool:
    """Whether it looks made to be unguessable, unlike a word, a name or a stand-in."""
    if is_stand_in(value) or value.isdecimal() or (_WORDS.fullmatch(value) and not _is_aws(value)):
        return False
    mixed = len(re.findall(r"[a-z][A-Z]", value)) * 6 > len(value) > 15
    return mixed or _is_aws(value) or bool(re.search(r"\d|[!#$%&@^]\w", value))


def _is_aws(value: str) -> bool:
    return len(value) == 16 and value.isupper() and value.isalnum()
