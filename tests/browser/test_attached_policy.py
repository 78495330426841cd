"""A model's bounds in a browser that a user started, where there is no proxy to enforce them."""

import pytest

import surefoot
from support.benches import Bench
from support.sessions import refused
from surefoot.policy.policy import Policy

pytestmark = pytest.mark.slow


def test_neither_a_link_nor_a_popup_leaves_the_site(cdp, site):
    page = site.page("<a href=$OTHER/>Link</a> <a href=$OTHER/ target=_blank>Popup</a>")
    with surefoot.Session(cdp=cdp, timeout=20) as session:
        session.open(page)
        bench = Bench(session, Policy(), None)
        bench.finish(bench.guarded.__aenter__())
        assert [bench.refusal({"click": name}).reason for name in ("Link", "Popup")] == ["blocked", "blocked"]
        bench.finish(bench.guarded.__aexit__())
        # This browser resolves no names, which it finds out only once the bounds are lifted.
        with refused("navigation"):
            session.click("Link")
