import json

import pytest

from surefoot.flows.private_files import read_state, write_state
from surefoot.vocabulary.errors import Invalid

LOGIN = {
    "version": 1,
    "cookies": [{"name": "id", "value": "1"}],
    "storage": [{"origin": "http://a", "local": [["k", "v"]], "session": []}],
}


def test_a_damaged_login_is_ignored_and_a_newer_one_is_refused(tmp_path):
    (path := tmp_path / "login.json").write_text("{")
    assert read_state(path) is None
    path.write_text(json.dumps(LOGIN | {"version": 3}))
    with pytest.raises(Invalid, match="newer Surefoot"):
        read_state(path)


def test_a_login_in_clear_opens_and_is_then_encrypted_and_another_key_only_costs_a_login(home, monkeypatch):
    (path := home / "logins/shop.json").parent.mkdir(parents=True)
    path.write_text(json.dumps(LOGIN | {"cookies": [{"name": "id", "value": "session-4711"}]}))
    state = read_state(path)
    assert state.cookies[0]["value"] == "session-4711"
    assert ("session-4711" in path.read_text(), read_state(path)) == (False, state)
    monkeypatch.setenv("SUREFOOT_KEY", "k" * 32)
    assert read_state(path) is None
    write_state(path, state)
    assert read_state(path) == state
