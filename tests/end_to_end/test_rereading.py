"""Showing, comparing and rereading through the admin API, while a server runs."""

import hashlib
import json
from contextlib import closing
from datetime import date

import pytest

from handrail.store.database import Database
from handrail.store.documents import DocumentStore
from handrail.store.originals import Original
from handrail_validators import Document
from rig.home import Home, bearer, eventually, hashed
from rig.replies import Said, receipt_of

PATH = "/admin/tenants/acme/documents"
FILE = b"<h2>4 Desk</h2><p>The desk is closed.</p><script>alert(1)</script>"
NAME = 'é"\r\nx.html'
ADMINS = [
    {"key": hashed("boss"), "name": "boss"},
    {"key": hashed("eye"), "name": "eye", "role": "auditor"},
    {"key": hashed("stranger"), "name": "stranger", "tenants": ["other"]},
]


@pytest.fixture(scope="module")
def server(tmp_path_factory, provider):
    home = Home(tmp_path_factory.mktemp("rereading"), provider.url, admins=ADMINS)
    home.tenant("acme", "citations: {}\nretrieval: {}\naudit: {text: all}")
    with closing(Database(f"sqlite:///{home.folder}/handrail.db")) as database:
        for name, original in [("desk", Original(NAME, FILE)), ("older", None)]:
            misread = Document(
                name, name, "1", date(2020, 1, 1), "## 9 Desk\n\nThe desk is c1osed."
            )
            DocumentStore(database).add("acme", misread, "root", original)
    with home.serving() as server:
        yield server


def post(server, path, key="boss", **options):
    return server.http.post(f"{PATH}{path}", headers=bearer(key), **options)


def test_a_server_takes_up_a_new_reading_and_replay_keeps_the_old(server, provider):
    provider.will(Said("It is shut [desk@1 §9]."))
    assert receipt_of(server.chat("acme", "Is the desk open?"))["verdict"] == "pass"
    tried = post(server, "/reread?dry_run=true").json()
    assert [row["status"] for row in tried] == ["differs", "no_original"]
    assert "The desk is closed." in [change["after"] for change in tried[0]["changes"]]
    assert [post(server, path, "eye").status_code for path in ("/reread", "/desk/reread")] == [
        403
    ] * 2
    assert post(server, "/desk/reread").json()[0]["status"] == "reread"
    eventually(lambda: receipt_of(server.chat("acme", "Is the desk open?"))["verdict"] == "edited")
    assert "The desk is closed." in json.dumps(provider.requests[-1].body)
    replayed = server.home.listed("policy", "replay", "--tenant", "acme")
    assert (replayed["replayed"] >= 2, replayed["changes"]) == (True, [])


def test_a_file_is_kept_only_with_its_hash_as_confirmation(server):
    files = {"file": ("older.html", FILE)}
    assert server.get("eye", f"{PATH}/older@1/original").status_code == 404
    assert post(server, "/older@1/reread").status_code == 422
    assert post(server, "/older/reread", files=files).status_code == 400
    asked = post(server, "/older@1/reread?confirm=true", files=files)
    assert (asked.status_code, bool(asked.json()[0]["changes"])) == (409, True)
    assert "c1osed" in server.get("eye", f"{PATH}/older").json()["text"]
    sha256 = hashlib.sha256(FILE).hexdigest()
    assert post(server, f"/older@1/reread?confirm={sha256}", files=files).status_code == 200
    shown = server.get("eye", f"{PATH}/older@1").json()
    assert (shown["original"]["sha256"], shown["outline"][0]["number"]) == (sha256, "4")


def test_an_original_comes_back_as_a_download_for_its_own_admins(server):
    got = server.get("eye", f"{PATH}/desk@1/original")
    assert (got.content, got.headers["content-type"]) == (FILE, "application/octet-stream")
    assert (
        got.headers["content-disposition"] == "attachment; filename*=UTF-8''%C3%A9%22%0D%0Ax.html"
    )
    for path in ("", "/original", "/diff"):
        assert server.get("stranger", f"{PATH}/desk{path}").status_code == 404


def test_an_upload_names_what_its_manifest_holds_in_vain_and_can_be_compared(server):
    sheet = (
        "file,id,version,effective,owner\n1.md,gate,1,2021-01-01\n2.md,gate,2,2022-01-01\n3.md,x"
    )
    files = [("files", ("1.md", b"It is closed.")), ("files", ("2.md", b"It is open."))]
    first, second = post(server, "", files=[*files, ("manifest", ("m.csv", sheet))]).json()
    assert (first["status"], second["status"], second["warnings"]) == ("added", "added", [])
    column, row = first["warnings"]
    assert ("`owner`" in column, "line 4 names 3.md" in row) == (True, True)
    (change,) = server.get("eye", f"{PATH}/gate/diff?old=2&new=1").json()
    assert change["marked_after"] == [["It is", False], [" closed", True], [".", False]]
