"""One file, of any format, as a document."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from handrail.codec import Json
from handrail.errors import HandrailError
from handrail.files import decode
from handrail.ingest.converted import Converted
from handrail.ingest.layout import Line, to_markdown
from handrail.ingest.metadata import Metadata, missing, read_date, split_front_matter
from handrail_validators.documents.document import Document
from handrail_validators.documents.outline import unmarked

SUFFIXES = (".md", ".markdown", ".txt", ".html", ".htm", ".docx", ".pdf")

_NAME = re.compile(r"\w[\w.+-]{0,99}")


def files_below(paths: Iterable[Path]) -> Iterator[Path]:
    """Files as they are named, and those below folders but for hidden ones and Word's locks."""
    for path in paths:
        for found in sorted(path.rglob("*")) if path.is_dir() else [path]:
            hidden = any(part.startswith((".", "~$")) for part in found.relative_to(path).parts)
            if found == path or (found.is_file() and not hidden):
                yield found


def convert(name: str, data: bytes) -> tuple[Metadata, Converted]:
    """What the file says of itself, and its text as Markdown."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise HandrailError(f"Handrail reads {', '.join(SUFFIXES)}. Save it as one of those.")
    own: Metadata = {}
    if suffix == ".pdf":
        from handrail.ingest.pdf import read_pdf

        converted = read_pdf(data)
    elif suffix == ".docx":
        from handrail.ingest.word import docx_to_markdown

        converted = Converted(docx_to_markdown(data))
    else:
        own, text = split_front_matter(decode(data))
        if suffix == ".txt":
            text = to_markdown(map(Line, text.replace("\f", "\n").split("\n")))
        elif suffix in (".html", ".htm"):
            text = _html_to_markdown(text)
        converted = Converted(text)
    text = converted.text.strip("\n")
    heading = re.search(r"^#+ (.+)", text, re.MULTILINE)
    title = unmarked(heading[1]).strip() if heading else PurePath(name).stem
    stated = {key: value for key, value in own.items() if value}
    return {"title": title} | stated, Converted(text, converted.warnings)


def make_document(fields: Metadata, converted: Converted) -> Document:
    for name in ("id", "version", "effective"):
        if name not in fields:
            raise missing(name, fields)
    for name in ("id", "version"):
        if not _NAME.fullmatch(fields[name]):
            raise HandrailError(
                f"`{name}: {fields[name]}` cannot be cited. Use letters, digits, dots and dashes."
            )
    text = converted.text
    if not text.strip():
        raise HandrailError("it has no text.")
    effective, collections = (
        read_date(fields["effective"]),
        collections_in(fields.get("collections", "")),
    )
    return Document(
        fields["id"], fields["title"], fields["version"], effective, text, None, collections
    )


def corrections(title: str | None, effective: str | None, collections: str | None) -> Json:
    changes: Json = {"title": title} if title else {}
    changes |= {"effective": read_date(effective)} if effective else {}
    changes |= {} if collections is None else {"collections": collections_in(collections)}
    if not changes:
        raise HandrailError("Give a title, an effective date or collections to change.")
    return changes


def collections_in(text: str) -> tuple[str, ...]:
    return tuple(sorted({name.strip() for name in re.split("[,;]", text)} - {""}))


def _html_to_markdown(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    for furniture in page(["script", "style", "nav", "title", "noscript", "template"]):
        furniture.decompose()
    try:
        return str(MarkdownConverter(heading_style="ATX", strip=["a", "img"]).convert_soup(page))
    except RecursionError:
        raise HandrailError("its elements are nested too deeply.") from None
