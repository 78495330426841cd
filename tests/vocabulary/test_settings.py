import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import allowed_by_both, is_allowed
from surefoot.vocabulary.settings import Settings

HOSTS = st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=3).map(".".join)
LISTS = st.lists(HOSTS | HOSTS.map("*.{}".format), max_size=4).map(tuple)


@pytest.mark.parametrize(
    ("entry", "host", "allowed"),
    [
        ("Shop.Example.com", "shop.example.com.", True),
        ("example.com", "shop.example.com", False),
        ("*.example.com", "a.b.example.com", True),
        ("*.example.com", "example.com", False),
        ("*.example.com", "badexample.com", False),
        ("bücher.example", "xn--bcher-kva.example", True),
        ("::1", "[0:0:0:0:0:0:0:1]", True),
    ],
)
def test_an_allow_list_matches_whole_hosts(entry, host, allowed):
    assert is_allowed(host, Settings.load(allow=entry).allow) is allowed


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(LISTS, LISTS, HOSTS)
def test_two_allow_lists_together_allow_just_what_each_allows(first, second, host):
    assert is_allowed(host, allowed_by_both(first, second)) == (is_allowed(host, first) and is_allowed(host, second))


@pytest.mark.parametrize(("written", "seconds"), [("500ms", 0.5), ("10", 10), ("1.5 s", 1.5), ("2m", 120), (3, 3)])
def test_a_duration_is_in_seconds(written, seconds):
    assert Settings.load(timeout=written).timeout == seconds


@pytest.mark.parametrize(
    ("name", "value"),
    [("timeout", 0), ("timeout", float("inf")), ("viewport", "5x5"), ("proxy", "ftp://a"), ("locale", "简体")],
)
def test_a_wrong_setting_is_named(name, value):
    with pytest.raises(Invalid, match=f"wrong setting: {name}"):
        Settings.load(**{name: value})


def test_a_given_setting_beats_the_environment_unless_it_is_none(monkeypatch):
    monkeypatch.setenv("SUREFOOT_LOCALE", "zh_CN")
    assert (Settings.load(locale=None).locale, Settings.load(locale="de").locale) == ("zh-CN", "de")
