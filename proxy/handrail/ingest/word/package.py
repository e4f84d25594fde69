"""Opens a DOCX file's parts, and names what is in their XML."""

import io
import posixpath
import zlib
from zipfile import BadZipFile, ZipFile

from lxml import etree

from handrail.errors import HandrailError

Element = etree._Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"

# "Strict Open XML" is the same vocabulary under other namespaces.
_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W,
    b"http://purl.oclc.org/ooxml/officeDocument/math": MATH,
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": RELATION,
}
_MOST_EXPANSION = 512 * 2**20
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, SyntaxError)
_UNREADABLE = "it is encrypted, damaged, or not a DOCX file."


class Package:
    def __init__(self, data: bytes) -> None:
        try:
            self._archive = ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise HandrailError(_UNREADABLE) from None
        if sum(entry.file_size for entry in self._archive.infolist()) > _MOST_EXPANSION:
            raise HandrailError("it expands to over 512 MiB.")
        self._names = {name.casefold(): name for name in self._archive.namelist()}
        main = self._relations("").get("officeDocument", "")
        body = self._parse(main).find(f"{W}body")
        if body is None:
            raise HandrailError(_UNREADABLE)
        self.body = body
        self._related = self._relations(main)

    def take(self, relation: str) -> Element:
        """A part, by the kind or id of its relation. It is empty if absent, or taken before."""
        return self._parse(self._related.get(relation, ""))

    def diagram(self, reference: Element) -> Element:
        return self.take(reference.get(f"{RELATION}dm", ""))

    def _relations(self, source: str) -> dict[str, str]:
        folder, name = posixpath.split(source)
        found = {}
        for relation in self._parse(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = posixpath.normpath(posixpath.join("/", folder, relation.get("Target", "")))
            kind = relation.get("Type", "").rpartition("/")[2]
            found[kind] = found[relation.get("Id", "")] = target.lstrip("/")
        return found

    def _parse(self, name: str) -> Element:
        if name.casefold() not in self._names:
            return etree.Element("absent")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            xml = self._archive.read(self._names.pop(name.casefold()))
            for strict, usual in _STRICT.items():
                xml = xml.replace(b'"%b"' % strict, b'"%b"' % usual.strip("{}").encode())
            return etree.fromstring(xml, parser)
        except _DAMAGE:
            raise HandrailError(_UNREADABLE) from None


def name_of(element: Element) -> str:
    """Without its namespace."""
    return str(element.tag).rpartition("}")[2]


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        if element is not None:
            element = next(element.iterchildren(W + name), None)
    return element


def value(element: Element | None, *path: str) -> str | None:
    """Of a property. One that is present with no value is a switch that is on."""
    found = child(element, *path)
    return None if found is None else found.get(f"{W}val", "true")


def is_on(switch: str | None) -> bool:
    return switch in ("true", "1", "on")


def whole(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default
