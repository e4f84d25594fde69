"""Changes keys and rules in a policy file, leaving the rest of its text as it is."""

import json
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path

import yaml

from handrail.errors import HandrailError, suggestion
from handrail.files import read_text
from handrail.policy.keys import KeySettings
from handrail.policy.tenant import Tenant


def add_key(path: Path, entry: Mapping[str, object]) -> None:
    tenant = Tenant.load(path)
    if any(key.label == entry["name"] for key in tenant.keys):
        raise HandrailError(
            f"{path} already has a key named `{entry['name']}`. Choose another, or rotate it."
        )
    _edit_keys(tenant, [], [entry])


def remove_key(path: Path, label: str) -> None:
    _replace_keys(Tenant.load(path), label, [])


def rotate_key(path: Path, label: str, digest: str, until: datetime) -> None:
    """The new key gets the latest one's settings. Those that have expired are removed."""
    tenant = Tenant.load(path)
    olds = [key for key in tenant.keys if key.label == label]
    entries = [
        _entry(key) | {"name": label, "expires": min(until, key.expires or until).isoformat()}
        for key in olds
        if not key.expired
    ]
    for latest in olds[-1:]:
        settings = _entry(latest.model_copy(update={"expires": None}) if latest.expired else latest)
        entries.append(settings | {"key": f"sha256:{digest}", "name": label})
    _replace_keys(tenant, label, entries)


def add_rule(path: Path, rule: Mapping[str, object], profile: str | None) -> None:
    """At the top of the list that the profile's keys get, since the first match decides."""
    tenant = Tenant.load(path)
    overlay = tenant.file.data.get("profiles", {}).get(profile, {})
    own_rules = isinstance(overlay.get("actions"), dict) and "rules" in overlay["actions"]
    where = [*(["profiles", str(profile)] if own_rules else []), "actions", "rules"]
    text = read_text(path).rstrip("\n") + "\n"
    edited = _prepended(text, yaml.compose(text, yaml.SafeLoader), where, flow(rule))
    _save(path, edited, lambda draft: bool(draft.profiles[profile if own_rules else None].actions))


def flow(entry: Mapping[str, object]) -> str:
    """On one line."""
    written = yaml.safe_dump(
        dict(entry), default_flow_style=True, sort_keys=False, width=2**20, allow_unicode=True
    ).strip()
    return json.dumps(entry) if "\n" in written else written


def _entry(key: KeySettings) -> dict[str, object]:
    return key.model_dump(mode="json", exclude_defaults=True)


def _replace_keys(tenant: Tenant, label: str, entries: Sequence[Mapping[str, object]]) -> None:
    labels = [key.label for key in tenant.keys]
    if label not in labels:
        hint = suggestion(label, labels)
        raise HandrailError(f"{tenant.file.path} has no key named `{label}`. {hint}")
    _edit_keys(tenant, [n for n, own in enumerate(labels) if own == label], entries)


def _edit_keys(
    tenant: Tenant, removed: Sequence[int], added: Sequence[Mapping[str, object]]
) -> None:
    """In one write, so that a running server never sees half of it."""
    text, expected = read_text(tenant.file.path), len(tenant.keys) + len(added) - len(removed)
    for entry in added:
        text = _edited(text, None, flow(entry))
    for number in reversed(removed):
        text = _edited(text, number, None)
    _save(tenant.file.path, text, lambda draft: len(draft.keys) == expected)


def _save(path: Path, text: str, as_intended: Callable[[Tenant], bool]) -> None:
    """The file is replaced whole, and only by one that loads."""
    with tempfile.TemporaryDirectory(prefix=".", dir=path.resolve().parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_text(text, encoding="utf-8")
        try:
            intended = as_intended(Tenant.load(draft))
        except HandrailError as error:
            raise HandrailError(str(error).replace(str(draft), str(path))) from None
        if not intended:
            raise HandrailError(f"{path} is laid out unusually. Edit it by hand.")
        shutil.copymode(path, draft)
        draft.replace(path.resolve())


def _prepended(text: str, node: yaml.Node | None, where: list[str], item: str) -> str:
    """Put `item` first in the list at `where` below `node`, making what is missing."""
    assert node is not None, "a policy that loads is not empty"
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    if child := next((value for key, value in pairs if where and key.value == where[0]), None):
        return _prepended(text, child, where[1:], item)
    new = f"[{item}]"
    for name in reversed(where):
        new = f"{{{name}: {new}}}"
    start = node.start_mark.index
    if not isinstance(node, yaml.CollectionNode):
        return f"{text[:start].rstrip(' ')} {new}{text[node.end_mark.index :]}"
    if node.flow_style:
        return f"{text[: start + 1]}{new[1:-1]}{', ' * bool(node.value)}{text[start + 1 :]}"
    margin = " " * node.start_mark.column
    lines = [
        *(f"{'  ' * n}{name}:" for n, name in enumerate(where)),
        f"{'  ' * len(where)}- {item}",
    ]
    if not margin and where:
        return text + "".join(f"{line}\n" for line in lines)
    return text[:start] + "".join(f"{line}\n{margin}" for line in lines) + text[start:]


def _edited(text: str, removed: int | None, added: str | None) -> str:
    text = text if text.endswith("\n") else f"{text}\n"
    root = yaml.compose(text, yaml.SafeLoader)
    pairs = root.value if root else []
    name, keys = next((pair for pair in pairs if pair[0].value == "keys"), (None, None))
    if name is None or keys is None:
        return f"{text}keys:\n  - {added}\n"
    if not isinstance(keys, yaml.SequenceNode) or keys.flow_style:
        items = [text[item.start_mark.index : _end(item)] for item in keys.value if item.value]
        items = [item for n, item in enumerate(items) if n != removed] + ([added] if added else [])
        listed = "".join(f"\n  - {item}" for item in items) or " []"
        return f"{text[: name.end_mark.index]}:{listed}{text[keys.end_mark.index :]}"
    item = keys.value[-1 if removed is None else removed]
    dash = text.rindex("-", 0, item.start_mark.index)
    start, end = text.rfind("\n", 0, dash) + 1, text.index("\n", _end(item) - 1) + 1
    if added:
        return f"{text[:end]}{text[start:dash]}- {added}\n{text[end:]}"
    return text[:start] + text[end:]


def _end(node: yaml.Node) -> int:
    """A block mapping's own end mark lies past the comments that follow it."""
    if isinstance(node, yaml.MappingNode) and not node.flow_style:
        return _end(node.value[-1][1])
    return int(node.end_mark.index)
