import json

import pytest

from surefoot.flows.private_files import read_state
from surefoot.vocabulary.errors import Invalid

LOGIN = {
    "version": 1,
    "cookies": [{"name": "id", "value": "1"}],
    "storage": [{"origin": "http://a", "local": [["k", "v"]], "session": []}],
}


def test_a_damaged_login_is_ignored_and_a_newer_one_is_refused(tmp_path):
    (path := tmp_path / "login.json").write_text("{")
    assert read_state(path) is None
    path.write_text(json.dumps(LOGIN | {"version": 2}))
    with pytest.raises(Invalid, match="newer Surefoot"):
        read_state(path)
