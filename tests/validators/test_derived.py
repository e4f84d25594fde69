"""A version's parse may be let go and made again, and is not needed to rule a phrase out."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from itertools import pairwise

import pytest

from handrail.gate.clock import Clock
from handrail_validators import Document, Library
from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.documents import document
from rig.offline import LIBRARY

RULES = "# 1. Meals\n\nLunch is free.[^a]\n\n# 2. Travel\n\n(a) By rail.\n\n[^a]: On weekdays."
LONG = "# Rules\n\n" + "Keep receipts. " * 7000


def version(text, name="rules"):
    return Document(name, name.title(), "1", date(2020, 1, 1), text)


def test_what_a_guard_still_holds_is_found_in_the_next_parse():
    rules = version(RULES)
    passage, paragraph = rules.passages[0], rules.outline.find("2").paragraphs[0]
    rules.kept.forget()
    assert not rules.is_parsed
    assert (rules.passages[0], rules.sections[1]) == (passage, passage.section)
    assert rules.passages[-1].paragraphs == (paragraph,)
    assert rules.outline.find("1").paragraphs == passage.section.paragraphs
    assert replace(rules).passages[0].section is not passage.section


def test_all_else_is_freed_at_once(request):
    gc.disable()
    request.addfinalizer(gc.enable)
    rules = version(RULES)
    scope = Library([rules]).scope()
    assert scope.derived(Catalogue).has_heading([rules], "Travel")
    held, other = rules.passages[0], rules.passages[-1]
    others = [weakref.ref(each) for each in (other, other.section, *other.paragraphs)]
    del other
    rules.kept.forget()
    assert ([each() for each in others], held.text) == ([None] * 3, "Lunch is free.")
    assert not scope.derived(Catalogue).has_heading([rules], "Lodging")
    assert not rules.is_parsed


def test_a_parse_that_ends_second_gives_way_to_the_first():
    rules, both = version(RULES), threading.Barrier(2, timeout=30)

    def build(_):
        return [both.wait()]

    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(rules.derived, [build, build])
    assert one is other


def test_a_long_parse_goes_on_when_those_who_wait_for_it_run_out_of_time(monkeypatch):
    begun, may_end, read = threading.Semaphore(0), threading.Event(), document.read_outline

    def slowly(text):
        begun.release()
        may_end.wait(30)
        return read(text)

    monkeypatch.setattr(document, "read_outline", slowly)
    rules = version(LONG)
    with ThreadPoolExecutor(1) as pool:
        for _ in range(2):
            clock = Clock(0.1)
            waiting = pool.submit(clock.run, "citations", lambda: rules.outline)
            while not (may_end.wait(0.05) or waiting.done()):
                clock.stop_if_late()
            assert isinstance(waiting.exception(), TimeoutError)
    may_end.set()
    assert rules.sections[1].heading == "Rules"
    assert [begun.acquire(blocking=False) for _ in range(2)] == [True, False]


def test_a_long_parse_that_fails_says_why():
    with pytest.raises(ZeroDivisionError):
        version(LONG).derived(lambda _: 1 / 0)


@pytest.fixture
def scope():
    texts = [
        f"# Rules\n\nForm {n} is at [our site](https://Acme.org/forms/{n}0)." for n in range(9)
    ]
    texts.append("The **Arbitration** Rules of the Chamber (ICC) apply.")
    texts.append("详见https://acme.org/表单了解, and acme.org/rates2")
    versions = [version(text, f"d{n}") for n, text in enumerate(texts)]
    old = replace(version("See the Old Act at acme.org/old.", "d0"), effective=date.min)
    library = Library().updated([*versions, old])
    library.keep_parsed(0)
    return library.scope()


@pytest.mark.parametrize(
    ("method", "wanted", "holder"),
    [
        ("links_to", "acme.org/forms/30", "nothing"),
        ("links_to", "acme.org/forms", "nothing"),
        ("links_to", "acme.org/表单", "nothing"),
        ("links_to", "acme.org/rates", "nothing"),
        ("links_to", "acme.org/rate", None),
        ("links_to", "acme.org/forms/3", None),
        ("links_to", "me.org/forms/30", None),
        ("links_to", "acme.org/old", None),
        ("mentions", "Form 3", "d3"),
        ("mentions", "the arbitration rules", "d9"),
        ("mentions", "ICC Arbitration Rules", "d9"),
        ("mentions", "LCIA Arbitration Rules", None),
        ("mentions", "Form 12", None),
        ("mentions", "Old Act", None),
        ("mentions", "…", None),
    ],
)
def test_only_the_versions_that_may_have_a_name_or_an_address_are_read(
    scope, method, wanted, holder
):
    assert getattr(scope.derived(Catalogue), method)(wanted) == bool(holder)
    assert {d.id for d in scope.library.documents if d.is_parsed} == {holder} - {None, "nothing"}
    assert holder or not scope.may_have(wanted)


def test_no_phrase_of_a_version_is_ruled_out():
    for own in LIBRARY.documents:
        number, words = LIBRARY.numbers[own], own.plain_text.split()
        for start, end in pairwise(range(0, len(words), 5)):
            assert number in LIBRARY.phrases.holders(" ".join(words[start:end]))


@pytest.mark.parametrize(
    ("text", "page", "is_there"),
    [
        ("3m.com/1040ez", "3m.com/1040", False),
        ("23andme.com/kits", "3andme.com/kits", False),
        ("2acme.org/rates", "acme.org/rates", True),
        ("acme.org/report-2024.pdf104", "acme.org/report-2024.pdf", True),
        ("bücher.de/agb2024", "cher.de", False),
        ("bücher.de/agb2024", "bücher.de/agb", False),
        ("my-bank.com/fees", "bank.com/fees", False),
        ("acme.org/rates-2024", "acme.org/rates", False),
        ("acme.org/rates_old", "acme.org/rates", False),
        ("_acme.org/rates_", "acme.org/rates", True),
        ("¹acme.org/2024²", "acme.org/2024", True),
        ("acme.org/rates①", "acme.org/rates", True),
        ("acme.org/rates2The next", "acme.org/rates", True),
        ("פרטים בacme.org/rates", "acme.org/rates", True),
    ],
)
def test_an_address_is_matched_whole_whatever_touches_it(text, page, is_there):
    scope = Library([version(text)]).scope()
    assert scope.derived(Catalogue).links_to(page) == is_there
