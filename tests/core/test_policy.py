"""The allow-list, irreversible steps and secrets, as a session meets them."""

import pytest

import surefoot
from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab


@pytest.mark.parametrize(
    "html",
    [
        "<a href='$OTHER/reply?event=left'>Go</a>",
        "<a href='/reply?to=$OTHER/reply%3Fevent%3Dleft'>Go</a>",
        "<button onclick=\"window.open('$OTHER/reply?event=left')\">Go</button>",
        "<form method=post action='$OTHER/reply?event=left'><button>Go</button></form>",
        "<iframe name=f src=/reply></iframe><a target=f href='$OTHER/reply?event=left'>Go</a>",
    ],
)
def test_a_forbidden_navigation_is_blocked(new_session, site, html):
    with new_session(allow=["127.0.0.1"]) as session:
        session.open(site.page(html))
        with refused("blocked", "localhost"):
            session.click("Go")
    assert site.events == []


def test_forbidden_background_requests_are_dropped_and_noted(new_session, site):
    page = "<iframe src='$OTHER/reply?event=left'></iframe><script>fetch('$OTHER/reply?event=left')</script>"
    with new_session(allow=["127.0.0.1"]) as session:
        assert any("localhost" in note for note in session.open(site.page(page)).notes)
        with refused("blocked"):
            session.open("file:///")
    assert site.events == []


def pay_page(query, then="p.textContent = 'Receipt'"):
    return f"<p id=p></p><button onclick=\"fetch('/reply?event=paid&{query}', {{method: 'POST'}}).then(() => {then})\">Pay</button>"


PAY = {"irreversible": True, "expect": "Receipt"}


@pytest.mark.parametrize(
    "html",
    [
        pay_page("drop=1"),
        pay_page("ms=900000"),
        pay_page("", then="0"),
        pay_page("", then="alert('Hm')"),
        "<form method=post action='/reply?event=paid&drop=1'><button>Pay</button></form>",
        "<form method=post action='/reply?event=paid&status=500'><button>Pay</button></form>",
    ],
)
def test_an_unconfirmed_step_is_unknown_and_is_never_sent_again(new_session, site, html):
    with new_session(name="pay") as session:
        session.open(site.page(html))
        for _ in range(2):
            with pytest.raises(surefoot.OutcomeUnknown):
                session.click("Pay", **PAY, timeout=1)
    with pytest.raises(surefoot.OutcomeUnknown, match=session.run), new_session(name="pay"):
        pass
    assert site.events == ["paid"]


def test_a_confirmed_step_blocks_a_rerun_only_if_its_session_then_failed(new_session, site):
    def pay(then_click, **options):
        with new_session(name="pay", **options) as session:
            session.open(site.page(pay_page("")))
            session.click("Pay", **PAY)
            session.click(then_click, timeout=BRIEF)

    with refused("not_found"):
        pay("Print")
    with refused("blocked"):
        pay("Receipt")
    assert site.events == ["paid"]
    pay("Receipt", again=True)
    pay("Receipt")
    assert site.events == ["paid"] * 3


@pytest.mark.parametrize(
    ("html", "reason", "events"),
    [
        (pay_page("") + "Receipt", "unexpected", []),
        ("<button disabled>Pay</button>", "disabled", []),
        ("<button onclick=\"if (confirm('Sure?')) record('paid')\">Pay</button>", "unexpected", []),
        (pay_page("", then="p.textContent = 'Declined'"), "rejected", ["paid"]),
        (
            "<form method=post action='/reply?event=paid&status=402&body=Declined'><button>Pay</button></form>",
            "rejected",
            ["paid"],
        ),
    ],
    ids=["already confirmed", "disabled", "stopped by a question", "declined", "declined with an error status"],
)
def test_a_step_that_was_not_sent_or_was_refused_leaves_the_way_clear(new_session, site, html, reason, events):
    with refused(reason), new_session(name="pay") as session:
        session.open(site.page(html))
        session.click("Pay", **PAY, refused="Declined", timeout=1)
    assert site.events == events
    with new_session(name="pay") as session:
        session.open(site.page(pay_page("")))
        session.click("Pay", **PAY)


def test_an_old_refusal_on_the_page_says_nothing_about_a_new_attempt(visit):
    with pytest.raises(surefoot.OutcomeUnknown):
        visit("<form method=post><button>Pay</button></form>Declined cards are not charged").click(
            "Pay", **PAY, refused="Declined", timeout=1
        )


def test_old_text_in_the_opener_does_not_confirm_a_step_in_its_popup(visit, site):
    site.page("<button onclick=window.close()>Pay</button>", "popup")
    session = visit("Receipt of last month <button onclick=\"window.open('/popup')\">Checkout</button>")
    session.click("Checkout")
    with pytest.raises(surefoot.OutcomeUnknown):
        session.click("Pay", **PAY, timeout=1)


def test_a_password_is_never_shown_even_where_the_page_echoes_it(new_session, site, home):
    echo = "p.textContent = document.title = 'You typed ' + value; history.replaceState(0, '', '?' + new URLSearchParams({value}))"
    with new_session(snapshots=True) as session:
        session.open(
            site.page(f'<input type=password aria-label=Password onchange="{echo}"><p id=p></p><button>Go</button>')
        )
        results = [session.fill("Password", "hunter2 &é"), session.click("Go"), session.look()]
        with refused("blocked"):
            session.read("Password")
    assert "You typed ***" in results[-1].text
    assert not any("hunter2" in result.model_dump_json() for result in results)
    assert not any(b"hunter2" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_password_for_a_field_that_is_not_found_is_not_journalled(new_session, site, home):
    with new_session() as session, refused("not_found"):
        session.open(site.page("<p>Down for maintenance"))
        session.fill("Password", "hunter2", timeout=BRIEF)
    assert not any(b"hunter2" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_screenshot_does_not_depend_on_the_secret_that_the_page_shows(new_session, site):
    pictures = []
    for token, secrets in [("AAAA1", ["AAAA1"]), ("BBBB2", ["BBBB2"]), ("BBBB2", [])]:
        with new_session(secrets=secrets) as session:
            site.page(f"<p>Token {token}</p>", "inner")
            session.open(
                site.page(
                    f"<p>Token <b>{token[:2]}</b>{token[2:]}</p><input value={token}><iframe src=$OTHER/inner></iframe>"
                )
            )
            pictures.append(session.screenshot().output.read_bytes())
    assert pictures[0] == pictures[1] != pictures[2]


def test_a_downloads_name_does_not_tell_a_secret(new_session, site):
    with new_session(secrets=["hunter2"]) as session:
        session.open(site.page("<a href='/reply?attach=for-hunter2.csv'>Get</a>"))
        assert "hunter2" not in session.download("Get").output.name
