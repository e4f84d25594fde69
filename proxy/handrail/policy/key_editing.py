"""Adds and removes keys in a policy file, leaving the rest of its text as it is."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import yaml

from handrail.errors import HandrailError, suggestion
from handrail.files import read_text
from handrail.policy.tenant import Tenant


def add_key(path: Path, entry: Mapping[str, object]) -> None:
    tenant = Tenant.load(path)
    if any(key.label == entry["name"] for key in tenant.keys):
        raise HandrailError(f"{path} already has a key named `{entry['name']}`. Choose another.")
    written = yaml.safe_dump(
        dict(entry), default_flow_style=True, sort_keys=False, width=2**20, allow_unicode=True
    )
    _rewrite(tenant, None, written.strip())


def remove_key(path: Path, label: str) -> None:
    tenant = Tenant.load(path)
    labels = [key.label for key in tenant.keys]
    if label not in labels:
        raise HandrailError(f"{path} has no key named `{label}`. {suggestion(label, labels)}")
    for number in reversed([n for n, own in enumerate(labels) if own == label]):
        _rewrite(Tenant.load(path), number, None)


def _rewrite(tenant: Tenant, removed: int | None, added: str | None) -> None:
    path = tenant.file.path.resolve()
    text = _edited(read_text(path), removed, added)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_text(text, encoding="utf-8")
        try:
            keys = Tenant.load(draft).keys
        except HandrailError as error:
            raise HandrailError(str(error).replace(str(draft), str(path))) from None
        if len(keys) != len(tenant.keys) + (1 if added else -1):
            raise HandrailError(f"{path}: `keys` is laid out unusually. Edit it by hand.")
        shutil.copymode(path, draft)
        draft.replace(path)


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
