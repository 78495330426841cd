import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from surefoot.flows.private_files import login_path, read_state
from surefoot.journal.journal import Journal
from surefoot.vocabulary.errors import Invalid

HERE = Path(__file__).parent
LOGIN = {
    "version": 1,
    "cookies": [{"name": "id", "value": "1"}],
    "storage": [{"origin": "http://a", "local": [["k", "v"]], "session": []}],
}


@pytest.mark.parametrize(
    "dump", sorted((HERE.parent / "journal/fixtures").glob("*.sql")), ids=lambda dump: dump.stem
)
def test_a_run_that_an_earlier_format_left_in_doubt_goes_on_and_keeps_its_keys(dump, home, run, tmp_path):
    shutil.copytree(HERE / "stored", tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect(home / "journal.sqlite")) as connection:
        connection.executescript(dump.read_text(encoding="utf-8").replace("$FOLDER", tmp_path.as_posix()))
    assert run.resume().status == "unknown"
    with closing(Journal(home)) as journal:
        journal.settle("last", None, "not_sent")
    assert run.resume().outputs == {"title": "三月", "paid": [{"receipt": f"paid {to}"} for to in ("Ada", "Bo", "Cy")]}
    assert 'for the key "Ada"' in run((tmp_path / "flow.yaml").read_text(encoding="utf-8")).error.message
    assert (tmp_path / "ledger").read_text() == "BoCy"


def test_a_saved_login_of_the_first_format_is_found_and_read(home):
    (home / "logins").mkdir()
    (home / "logins/shop-270abfab6c7b6769.json").write_text(json.dumps(LOGIN))
    state = read_state(login_path(home, "shop", {"url": "http://a/", "user": "clerk"}))
    assert (state.cookies[0]["value"], state.storage[0].local) == ("1", [("k", "v")])


def test_a_damaged_login_is_ignored_and_a_newer_one_is_refused(tmp_path):
    (path := tmp_path / "login.json").write_text("{")
    assert read_state(path) is None
    path.write_text(json.dumps(LOGIN | {"version": 2}))
    with pytest.raises(Invalid, match="newer Surefoot"):
        read_state(path)
