"""A notice over a site's first page must not be taken for the end of a login."""

import pytest

pytestmark = pytest.mark.shared_tab

HOME = '<nav><a href="/invoices">Invoices</a> <a href="/logout">Log out</a></nav>'
DIALOG = "<dialog>Our news <button onclick='this.parentNode.close()'>Later</button></dialog>"
SHOW = "<script>document.querySelector('dialog').showModal()</script>"
SPLASH = """<div style="position:fixed;inset:0;background:white">Our news
    <button onclick="this.parentNode.remove()">Later</button></div>"""
DECLARED = "interruptions: [{if: Our news, steps: [click: Later]}]"
LISTING = "sites: [shop.yaml]\nsteps: [open: shop, %s click: Invoices, {read: {role: heading}, as: title}]"


@pytest.mark.parametrize("sign", ["", "logged_out: Password"])
@pytest.mark.parametrize(
    ("notice", "interruptions", "closing"),
    [(DIALOG + SHOW, DECLARED, ""), (SPLASH, DECLARED, ""), (DIALOG + SHOW, "", "click: Later,")],
    ids=["declared dialog", "declared splash", "dialog that the flow closes"],
)
def test_a_saved_login_is_kept_under_a_notice(office, shop, run, sign, notice, interruptions, closing):
    shop(f"{sign}\n{interruptions}")
    office.pages["/"] = HOME + notice
    assert [run(LISTING % closing).outputs for _ in range(2)] == [{"title": "All invoices"}] * 2
    assert office.logins == ["clerk"]


def test_a_login_dialog_over_the_old_page_is_logged_out(office, shop, run):
    shop("logged_out: Password")
    run(LISTING % "")
    form = """<dialog><form method=post action=/login><label>User <input name=user></label>
        <label>Password <input name=password type=password></label><button>Sign in</button></form></dialog>"""
    office.pages["/"] = HOME + form + SHOW
    office.before["POST /login"] = office.pages.clear
    assert (run(LISTING % "").outputs, office.logins) == ({"title": "All invoices"}, ["clerk"] * 2)
