import html
import io
import re
import zipfile

import mammoth
import pytest

from handrail.errors import HandrailError
from handrail.ingest.reading import convert
from handrail_validators.documents.markup import unmarked
from rig.home import ROOT
from rig.words import real_documents, words

PARTS = ROOT / "tests/released/store/parts.docx"
MAIN = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
NAMESPACES = f"""xmlns:w="{MAIN}" xmlns:m="{OFFICE}/math" xmlns:r="{OFFICE}/relationships"
    xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:a="drawing" """
CLAUSE = "The supplier shall keep every record of the services for seven years after the term."


def docx(body, namespaces=NAMESPACES, **parts):
    def relations(kinds):
        links = (
            f'<Relationship Id="{name}" Type="{OFFICE}/relationships/{kind}" Target="{name}.xml"/>'
            for kind, name in kinds.items()
        )
        return f"<Relationships>{''.join(links)}</Relationships>"

    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", relations({"officeDocument": "word/document"}))
        archive.writestr("word/_rels/document.xml.rels", relations({name: name for name in parts}))
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {namespaces}>{xml}</w:{name}>")
    return saved.getvalue()


def read(*body, **parts):
    return convert("a.docx", docx("".join(body), **parts))[1]


def blocks(*body, **parts):
    return read(*body, **parts).text.split("\n\n")


def settings(**values):
    return "".join(f'<w:{name} w:val="{value}"/>' for name, value in values.items())


def tag(name, *inner):
    return f"<w:{name}>{''.join(inner)}</w:{name}>"


def r(text, **formatting):
    inner = text if text.startswith("<w:") else tag("t", html.escape(text))
    return tag("r", tag("rPr", settings(**formatting)), inner)


def p(*runs, own="", **formatting):
    inner = [run if re.match("<[wm]c?:", run) else r(run) for run in runs]
    return tag("p", tag("pPr", settings(**formatting), own), *inner)


def item(text, level=0, list_id=1, **formatting):
    return p(text, own=tag("numPr", settings(ilvl=level, numId=list_id)), **formatting)


def style(name, paragraph="", run="", **values):
    inner = settings(name=name, **values) + tag("pPr", paragraph) + tag("rPr", run)
    return f'<w:style w:styleId="{name}">{inner}</w:style>'


def level(form, text, start=1, **more):
    return settings(start=start, numFmt=form, lvlText=text, **more)


def numbering(*levels, overrides=()):
    """List 1 has these levels. Lists 2 and on have them too, each with its override."""
    defined = "".join(f'<w:lvl w:ilvl="{n}">{xml}</w:lvl>' for n, xml in enumerate(levels))
    lists = (
        f'<w:num w:numId="{n}">{settings(abstractNumId=0)}{override}</w:num>'
        for n, override in enumerate(["", *overrides], 1)
    )
    return f'<w:abstractNum w:abstractNumId="0">{defined}</w:abstractNum>{"".join(lists)}'


def field_step(step):
    return r(f'<w:fldChar w:fldCharType="{step}"/>')


def opening(code):
    return field_step("begin") + r(tag("instrText", code)) + field_step("separate")


def tc(content, **values):
    inner = content if content.startswith("<w:") else p(content)
    return tag("tc", tag("tcPr", settings(**values)), inner)


def tr(*cells, own=""):
    return tag("tr", tag("trPr", own), *(c if c.startswith("<w:tc>") else tc(c) for c in cells))


def tbl(*rows):
    return tag("tbl", *(row if isinstance(row, str) else tr(*row) for row in rows))


def test_nothing_is_lost_from_controls_and_cells_or_joined_to_a_figure():
    converted = convert(PARTS.name, PARTS.read_bytes())[1]
    for kept in [
        "notice is 45 days.",
        "| Item | Limit |\n| --- | --- |\n| Hotel | $180 |",
        "| Meals | Nested: $55 a day |",
        "| Owner | Finance dropdown |",
        "Rooms hold 10² people. The limit is $500¹\n\nClaims are due in 30 days.",
    ]:
        assert kept in converted.text
    assert "Moved away" not in converted.text
    assert converted.warnings == (
        "It has tracked changes, which were read as if they were accepted.",
        "Text that is struck out was left out: 1 word, from “60”.",
    )


def unless_navigation(paragraph):
    """Its words are all links within the document, as the entries of a table of contents are."""
    unlinked = re.sub('<a href="#.*?</a>|<[^>]*>', "", paragraph[0])
    return "" if 'href="#' in paragraph[0] and not words(unlinked) else paragraph[0]


@pytest.mark.parametrize("path", [PARTS, *real_documents(".docx")], ids=lambda path: path.name)
def test_no_word_that_mammoth_finds_is_lost(path):
    contents = [*(f"toc {n}" for n in range(1, 10)), "table of figures", "toc heading"]
    ignored = "\n".join(["strike => !", *(f"p[style-name='{name}'] => !" for name in contents)])
    with path.open("rb") as file:
        page = mammoth.convert_to_html(file, style_map=ignored, convert_image=lambda _: []).value
    page = re.sub(r'<a href="#(foot|end)note[^>]*>[^<]*</a>', " ", page)
    page = re.sub("<p>.*?</p>", unless_navigation, page)
    page = re.sub(r"</?(strong|em|a|sub)\b[^>]*>", "", page)
    expected = words(html.unescape(re.sub("<[^>]*>", " ", page)))
    found = words(unmarked(convert(path.name, path.read_bytes())[1].text.replace("[^", " [^")))
    assert expected
    assert set(expected - found) <= set(words("Table of Contents, List of Figures and Tables"))


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (["1", r("st", vertAlign="superscript"), " May"], "1st May"),
        (["$5", r("b", vertAlign="superscript")], "$5ᵇ"),
        (["$5", r("1", vertAlign="superscript"), r("2", position=8)], "$5¹²"),
        (["CO", r("2", vertAlign="subscript")], "CO2"),
        ([r("6", dstrike=1), r("3", strike=0), r("9", vanish=1), "0"], "30"),
        ([r("old ", rStyle="Cut"), "new"], "new"),
        (["W", r("<w:noBreakHyphen/>"), "2 em", r("<w:softHyphen/>"), "ployee"], "W-2 employee"),
        (["a", r("<w:tab/>"), "b", r("<w:br/>"), "c"], "a b\nc"),
        ([r('<w:sym w:font="Symbol" w:char="F0A3"/>'), "5"], "≤5"),
        ([r('<w:sym w:font="Wingdings" w:char="F0FC"/>')], "✓"),
        ([tag("hyperlink", r("a ")), tag("smartTag", tag("moveTo", r("b")))], "a b"),
        (["See ", opening("REF _Ref1 \\r"), "4.2", field_step("end")], "See 4.2"),
        ([tag("fldSimple", r("4.2"))], "4.2"),
        ([opening("TOC"), "A field that never ends"], "A field that never ends"),
    ],
)
def test_a_run_is_read_as_it_is_shown(runs, text):
    assert read(p(*runs), styles=style("Cut", run="<w:strike/>")).text == text


def test_a_form_gives_what_was_chosen():
    def form(control):
        begin = f'<w:fldChar w:fldCharType="begin">{tag("ffData", control)}</w:fldChar>'
        return r(begin) + field_step("end")

    entries = settings(result=1) + settings(listEntry="30") + settings(listEntry="60")
    chosen = p(form(tag("checkBox", "<w:checked/>")), "Net", form(tag("ddList", entries)))
    assert read(chosen).text == "☒ Net 60"


def test_the_parts_of_a_fraction_stay_apart():
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    fraction = f"<m:f>{part('num', '720-5')}{part('den', '720')}</m:f>"
    power = f"<m:sSup>{part('e', '×10')}{part('sup', '2')}</m:sSup>"
    assert read(p(f"<m:oMath>{fraction}{power}</m:oMath>")).text == "(720-5) / 720 ×10^2"


def test_a_text_box_is_read_once_and_a_diagram_too():
    box = tag("txbxContent", p("In the box."))
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    drawings = f'<mc:AlternateContent>{both}</mc:AlternateContent><a:relIds r:dm="diagram"/>'
    body = p("Before", tag("r", drawings), " after.")
    shapes = "<a:p><a:t>Appeal</a:t></a:p>"
    assert blocks(body, diagram=shapes) == ["Before after.", "In the box.", "Appeal"]


def test_deleted_paragraphs_and_rows_leave_no_number_and_no_gap():
    deleted_mark = tag("numPr", settings(ilvl=0, numId=1)) + tag("rPr", "<w:del/>")
    assert blocks(
        p(tag("del", r(tag("delText", "Gone."))), own=deleted_mark),
        p("Pay within ", own=deleted_mark),
        item("30 days."),
        tbl(["Item", "Limit"], tr("Taxi", "$9", own="<w:del/>"), ["Bus", "$2"]),
        numbering=numbering(level("decimal", "%1.")),
    ) == ["1. Pay within 30 days.", "| Item | Limit |\n| --- | --- |\n| Bus | $2 |"]


def test_notes_are_numbered_as_shown_and_stand_apart():
    def mark(kind, number, more=""):
        return r(f'<w:{kind}Reference w:id="{number}" {more}/>', vertAlign="superscript")

    def note(kind, number, *paragraphs):
        return f'<w:{kind} w:id="{number}">{"".join(map(p, paragraphs))}</w:{kind}>'

    starred = r('<w:footnoteReference w:id="9" w:customMarkFollows="1"/><w:t>*</w:t>')
    assert blocks(
        p("Fee", starred, " $500", mark("footnote", 7), "(net)", mark("endnote", 1)),
        tbl(["Item", "Limit"], ["Taxi", p("$9", mark("footnote", 3))]),
        footnotes=note("footnote", 3, "A day.")
        + note("footnote", 7, "Was $400.", "Raised.")
        + note("footnote", 9, "* Yearly."),
        endnotes=note("endnote", 1, "See the annex."),
    ) == [
        "Fee[^*] $500[^1] (net)[^i]",
        "[^*]: Yearly.",
        "[^1]: Was $400. Raised.",
        "[^i]: See the annex.",
        "| Item | Limit |\n| --- | --- |\n| Taxi | $9[^2] |",
        "[^2]: A day.",
    ]


def labels(places, *levels, overrides=()):
    body = [item("x", *place) for place in places]
    found = blocks(*body, numbering=numbering(*levels, overrides=overrides))
    return " ".join(block.removesuffix(" x") for block in found)


@pytest.mark.parametrize(
    ("levels", "places", "shown"),
    [
        ([level("upperLetter", "%1."), level("decimal", "%1.%2")], "00110", "A. B. B.1 B.2 C."),
        ([level("decimal", "%1."), level("decimal", "%1.%2")], "101", "1.1 2. 2.1"),
        ([level("upperRoman", "%1", 4), level("decimalZero", "%1.%2", isLgl=1)], "01", "IV 4.01"),
        ([level("bullet", "o"), level("decimal", "%2.", lvlRestart=0)], "0101", "- 1. - 2."),
        ([level("lowerLetter", "(%1)", 26)], "000", "(z) (aa) (bb)"),
        ([level("lowerRoman", "%1)", 99)], "00", "xcix) c)"),
        (
            [level("ordinal", "%1", 11), level("ordinalText", "%2:", 20)],
            "011",
            "11th Twentieth: Twenty-first:",
        ),
        ([level("cardinalText", "Article %1", 21)], "0", "Article Twenty-one"),
    ],
)
def test_numbers_are_those_that_word_shows(levels, places, shown):
    assert labels([(int(place),) for place in places], *levels) == shown


def test_lists_of_one_definition_count_on_unless_one_restarts():
    def override(at, inner):
        return f'<w:lvlOverride w:ilvl="{at}">{inner}</w:lvlOverride>'

    levels = [level("decimal", "%1."), level("lowerLetter", "(%2)")]
    overrides = [
        override(0, settings(startOverride=1)),
        override(0, tag("lvl", level("upperRoman", "%1."))),
        override(0, settings(startOverride=1)) + override(1, settings(startOverride=1)),
    ]
    places = [(0, 1), (0, 3), (0, 2), (0, 2), (1, 1), (1, 4), (0, 4), (0, 0)]
    assert labels(places, *levels, overrides=overrides) == "1. II. 1. 2. (a) (a) 3. x"


def test_a_style_brings_its_level_of_a_list():
    listed = tag("numPr", settings(numId=1))
    styles = style("Clause", listed) + style("Sub", listed) + style("Own", basedOn="Sub")
    levels = [level("decimal", "%1.", pStyle="Clause"), level("decimal", "%1.%2", pStyle="Sub")]
    body = [p("x", pStyle=name) for name in ("Clause", "Sub", "Own")]
    assert blocks(*body, styles=styles, numbering=numbering(*levels)) == ["1. x", "1.1 x", "1.2 x"]


def test_headings_come_from_levels_styles_and_the_table_of_contents():
    assert blocks(
        p("Fees", pStyle="Title"),
        p("Contents", pStyle="TOC Heading"),
        p(opening('TOC \\h \\t "Offering,2"'), "Scope 1"),
        p("Storage 2", field_step("end")),
        p("Scope", pStyle="Chapter"),
        p("Storage", pStyle="Offering"),
        p("Credits", pStyle="Clause Heading"),
        p("Backup", outlineLvl=1),
        p("Not one", pStyle="Chapter", outlineLvl=9),
        styles=style("Base", settings(outlineLvl=0)) + style("Chapter", basedOn="Base"),
    ) == ["# Fees", "## Scope", "### Storage", "#### Credits", "### Backup", "Not one"]


def test_clauses_in_a_heading_style_stay_clauses():
    clauses = [item(text, 1, pStyle="Heading2") for text in (CLAUSE, "Not used", CLAUSE)]
    levels = numbering(level("decimal", "%1."), level("decimal", "%1.%2"))
    found = blocks(item("Records", pStyle="Heading1"), *clauses, numbering=levels)
    assert found == ["# 1. Records", f"1.1 {CLAUSE}", "1.2 Not used", f"1.3 {CLAUSE}"]


def test_bold_lines_are_headings_only_where_none_are_marked():
    lines = ["1. Travel", "1.1 Hotels", "Suites", "2. Meals", "Keep your receipts."]
    body = [part for line in lines for part in (p(r(line, b=1)), p(CLAUSE))]
    converted = read(*body)
    found = converted.text.split("\n\n")[::2]
    assert found == ["# 1. Travel", "## 1.1 Hotels", "### Suites", "# 2. Meals", lines[-1]]
    assert "bold or large type was used to find 4" in converted.warnings[0]
    marked = [p("Scope", pStyle="Heading1"), p(CLAUSE)] * 3
    assert blocks(*marked, *body)[6::2] == lines


def test_a_large_line_before_the_marked_headings_is_one_too():
    marked = [p(r("Scope", sz=32), pStyle="Heading1"), p(CLAUSE)] * 3
    assert blocks(p(r("Preface", sz=32)), p(CLAUSE), *marked)[0] == "# Preface"


def test_merged_cells_are_repeated_and_heading_rows_joined():
    table = tbl(
        [tc("Allowances", gridSpan=3)],
        [tc("Grade", vMerge="restart"), tc("Limit", gridSpan=2)],
        [tc("", vMerge="continue"), "Home", "Abroad"],
        [tc("Officers", gridSpan=3)],
        ["A|B", tc("$50", vMerge="restart"), "$80"],
        ["C", tc("", vMerge="continue"), "$70"],
        ["D", tc("None", gridSpan=2)],
    )
    assert read(table).text.split("\n") == [
        "Allowances",
        "",
        "| Grade | Limit Home | Limit Abroad |",
        "| --- | --- | --- |",
        "| Officers |  |  |",
        "| A\\|B | $50 | $80 |",
        "| C | $50 | $70 |",
        "| D | None | None |",
    ]


def test_borders_that_do_not_line_up_make_no_column():
    table = tbl([tc("Item", gridSpan=2), "Limit"], ["Taxi", tc("$9", gridSpan=2)])
    assert read(table).text == "| Item | Limit |\n| --- | --- |\n| Taxi | $9 |"


def test_a_table_that_only_lays_out_clauses_becomes_paragraphs():
    table = tbl(
        [tc(p("Records", pStyle="Heading1"), gridSpan=2)], [item(""), CLAUSE], ["(a)", CLAUSE]
    )
    found = blocks(table, tbl(["In a frame."]), numbering=numbering(level("decimal", "%1.")))
    assert found == ["# Records", f"1. {CLAUSE}", f"(a) {CLAUSE}", "In a frame."]


def test_what_cannot_be_read_is_named():
    unknown = r('<w:sym w:font="Wingdings" w:char="F021"/>')
    body = p(r("secret", vanish=1), unknown, opening("LISTNUM"), field_step("end"))
    assert read(body, "<w:altChunk/>", p(CLAUSE * 120)).warnings == (
        "Text that is hidden was left out: 1 word, from “secret”.",
        "Embedded files and charts are not read, and it has 1.",
        "It lacks 1 number that LISTNUM or AUTONUM fields show.",
        "No sections were found in its 1,682 words.",
        "1 symbol could not be read. Look for \ufffd in the text.",
    )


def test_strict_open_xml_is_read():
    strict = NAMESPACES.replace(MAIN, "http://purl.oclc.org/ooxml/wordprocessingml/main")
    assert convert("a.docx", docx(p("Text."), strict))[1].text == "Text."


@pytest.mark.parametrize(
    "data",
    [b"not a zip", docx("<w:p>"), docx(p("Text."))[:-90], docx("").replace(b"_rels/.", b"other/.")],
    ids=["no archive", "broken XML", "cut short", "another archive"],
)
def test_a_damaged_file_is_refused(data):
    with pytest.raises(HandrailError, match="damaged, or not a DOCX"):
        convert("a.docx", data)


HEADING = style("heading 1", run=settings(b=1))


def headings(*body):
    return [block for block in blocks(*body, styles=HEADING) if block.startswith("#")]


def section(title):
    return p(title, pStyle="heading 1") + p(CLAUSE)


def test_a_line_that_is_made_to_look_like_the_headings_is_one():
    by_hand = p(r("Parking", b=1)) + p(CLAUSE) + p(r("Note:", b=1)) + p(CLAUSE)
    found = headings(section("Keys"), section("Phones"), by_hand, section("Search"))
    assert found == ["# Keys", "# Phones", "# Parking", "# Search"]


def test_an_appendix_holds_the_sections_that_it_numbers_afresh():
    titles = ["1. Scope", "2. Board", "Appendix 1: Orders", "1. Meetings", "2. Votes", "Index"]
    depths = [heading.count("#") for heading in headings(*map(section, titles))]
    assert depths == [1, 1, 1, 2, 2, 1]


def test_a_link_that_recurs_under_each_section_goes_and_a_cross_reference_stays():
    def link(words):
        return p(f'<w:hyperlink w:anchor="top">{r(words)}</w:hyperlink>')

    found = blocks((p(CLAUSE) + link("Back to top")) * 5, link("See Fees"))
    assert found == [*[CLAUSE] * 5, "See Fees"]
