"""A date is read alike in every option, header and file."""

from datetime import UTC, date, datetime, timedelta

import pytest

from handrail.errors import HandrailError
from handrail.ingest.metadata import corrections
from handrail.moments import read_moment, read_moment_or_age
from handrail.policy.cases import cases_beside
from handrail.policy.tenant import Tenant
from handrail.server.state.scopes import view_of
from handrail_validators.documents.library import Library


def in_a_header(text, _folder):
    _, view = view_of(Library(), 1, {"x-handrail-as-of": text}, None)
    return date.fromisoformat(view["as_of"])


def in_a_policy(text, folder):
    (folder / "acme.yaml").write_text(f"keys:\n  - key: env:A\n    expires: {text}")
    return Tenant.load(folder / "acme.yaml").keys[0].expires.date()


def in_a_case(text, folder):
    case = f"{{name: a, answer: b, as_of: {text}, expect: {{verdict: pass}}}}"
    (folder / "acme.test.yaml").write_text(f"cases: [{case}]")
    return cases_beside(folder / "acme.yaml")[1].cases[0].as_of


def in_a_correction(text, _folder):
    return corrections(None, text, None)["effective"]


def in_a_search(text, _folder):
    return read_moment_or_age(text).date()


@pytest.mark.parametrize(
    "read", [in_a_header, in_a_policy, in_a_case, in_a_correction, in_a_search]
)
def test_every_place_takes_and_refuses_the_same_dates(read, tmp_path):
    for text in ("1 March 2025", "Mar 1st 2025", "2025-03-01", "20250301", "2025/03/01 14:00"):
        assert read(text, tmp_path) == date(2025, 3, 1)
    for text in ("01/03/2025", "01.03.25", "March 2025", "1 March", "2025"):
        with pytest.raises(HandrailError, match="more than one day"):
            read(text, tmp_path)
    for text in ("soon", "30 February 2025", "1 " * 500):
        with pytest.raises(HandrailError, match="not a date"):
            read(text, tmp_path)


@pytest.mark.parametrize("time", ["14:00", "2pm UTC", "17:00 +03:00", "17:00 GMT+3", "14:00Z"])
def test_a_time_is_in_utc_unless_it_gives_its_offset(time):
    assert read_moment(f"1 March 2025 {time}") == datetime(2025, 3, 1, 14, tzinfo=UTC)


def test_a_zone_that_several_places_share_is_refused():
    with pytest.raises(HandrailError, match="more than one time zone"):
        read_moment("1 March 2025 14:00 IST")


def test_an_age_is_that_long_ago():
    age = datetime.now(UTC) - read_moment_or_age("7d").replace(tzinfo=UTC)
    assert round(age / timedelta(days=1)) == 7
