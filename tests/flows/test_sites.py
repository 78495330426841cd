import os

import pytest

from support.office import PASSWORD, SITE_FILE, Office

pytestmark = pytest.mark.shared_tab

LISTING = """
    sites: [shop.yaml]
    steps:
      - open: shop
      - click: Invoices
      - {read: {role: heading}, as: title}
"""
SAVING = """
    sites: [shop.yaml]
    steps:
      - open: shop/new
      - {fill: Number, value: A1}
      - {click: Save, irreversible: true, expect: Invoice saved}
      - {read: {role: status}, as: receipt}
      - click: Invoices
      - {table: All invoices, as: rows}
"""


@pytest.mark.fresh
def test_a_login_is_saved_for_its_owner_alone_and_reused(office, shop, run, home):
    assert [run(LISTING).outputs for _ in range(2)] == [{"title": "All invoices"}] * 2
    assert office.logins == ["clerk"]
    (saved,) = (home / "logins").iterdir()
    assert os.name == "nt" or (saved.stat().st_mode | saved.parent.stat().st_mode) & 0o077 == 0
    assert not [path for path in home.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]


@pytest.mark.fresh
def test_another_account_never_gets_the_saved_login(office, shop, run):
    run(LISTING)
    run(LISTING, {"shop.user": "boss"})
    assert office.logins == ["clerk", "boss"]


def test_a_saved_login_that_has_run_out_is_replaced(office, shop, run):
    shop("logged_out: Password")
    run(LISTING)
    office.expire()
    assert (run(LISTING).error, office.logins) == (None, ["clerk", "clerk"])


@pytest.mark.parametrize("sign", ["", "logged_out: Password"])
def test_the_login_page_is_never_read_as_the_result(office, shop, run, sign):
    shop(sign)
    office.before["GET /invoices"] = office.expire
    assert (run(LISTING).outputs, len(office.logins)) == ({"title": "All invoices"}, 2)


def test_expiry_after_an_irreversible_step_goes_on_without_repeating_it(office, shop, run):
    shop("logged_out: Password")
    office.before["GET /invoices"] = office.expire
    result = run(SAVING)
    assert (result.error, office.saved, len(office.logins)) == (None, ["A1"], 2)
    assert result.outputs == {"receipt": "R1", "rows": [{"Number": "A1", "Receipt": "R1"}]}


def test_expiry_at_an_irreversible_step_is_unknown_unless_the_flow_says_that_it_is_a_refusal(office, shop, run):
    shop("logged_out: Password")
    office.before["POST /new"] = office.expire
    assert run(SAVING.replace("true,", "true, timeout: 2s,")).status == "unknown"
    office.before["POST /new"] = office.expire
    assert run(SAVING.replace("true,", "true, refused: {url: /login},"), again=True).status == "ok"
    assert office.saved == ["A1"]


def test_there_is_only_one_fresh_login_for_the_same_place(office, shop, run):
    shop("logged_out: Password")
    office.pages["/exit"] = "Log out <a href=/logout>Reports</a>"
    error = run("sites: [shop.yaml]\nsteps: [open: /exit, click: Reports, click: Invoices]").error
    assert ("logged out again after a fresh login" in error.message, len(office.logins)) == (True, 2)


def test_a_flow_may_log_out_on_purpose_and_visit_a_page_without_the_sign(office, shop, run):
    office.pages["/print"] = "<h1>Printout</h1>"
    result = run("""
        sites: [shop.yaml]
        steps:
          - open: /print
          - {read: {role: heading}, as: title}
          - back
          - click: Log out
          - expect: Password
    """)
    assert (result.error, result.outputs, len(office.logins)) == (None, {"title": "Printout"}, 1)


def test_a_wrong_password_is_tried_once(office, shop, run):
    result = run(
        "timeout: 4s\nsites: [shop.yaml]\nstages: {a: {retries: 3, steps: [open: shop]}}", {"shop.password": "nope!"}
    )
    assert (result.error.reason, len(office.logins)) == ("rejected", 1)
    assert "the login to shop did not work" in result.error.message


def test_totp_and_a_secret_from_a_file(office, run, tmp_path, journal):
    office.totp_key = "JBSWY3DPEHPK3PXP" * 2
    (tmp_path / "password.txt").write_bytes(PASSWORD.encode("utf-8-sig") + b"\r\n")
    run.write(
        """
        url: $OFFICE/
        inputs: {password: {secret: true, file: password.txt}, key: {secret: true}}
        logged_in: Log out
        login:
          - {fill: Password, value: "{{ password }}"}
          - {fill: Code, value: "{{ key | totp }}"}
          - click: {name: Sign in, role: button}
        """,
        "shop.yaml",
    )
    assert run(LISTING, {"shop.key": office.totp_key}).error is None
    assert [step.arguments["value"] for step in journal.details("last").steps if "value" in step.arguments] == [
        ["***"]
    ] * 2


@pytest.mark.parametrize(
    "steps",
    [
        "[open: $OTHER/, {fill: Key, value: '{{ shop.password }}'}]",
        "[open: $SITE/framing, {fill: Key, value: '{{ shop.password }}'}]",
        "[open: $OTHER/, set: {copy: {text: 'x{{ shop.password | upper }}'}}, click: Key, type: '{{ copy.text }}']",
        "[open: '$OTHER/?event={{ shop.password | urlencode }}']",
    ],
    ids=["page", "frame", "derived", "address"],
)
def test_a_secret_goes_only_to_its_own_hosts(site, shop, run, steps):
    site.page("""<label>Key <input oninput="record(this.value)"></label>""")
    site.page("<iframe src=$OTHER/></iframe>", "/framing")
    error = run(f"sites: [shop.yaml]\nsteps: {steps}").error
    assert (error.reason, site.events) == ("blocked", [])
    assert "the secret belongs to 127.0.0.1" in error.message


def test_named_targets_and_groups_across_two_sites_on_one_host(office, shop, run, tmp_path):
    shop("""
        targets:
          save: {name: Save, role: button}
        groups:
          enter:
            inputs: {number: {}}
            steps:
              - open: /new
              - {fill: Number, value: "{{ number }} by {{ user }}"}
              - {click: site.save, irreversible: true, expect: Invoice saved}
              - {read: {role: status}, as: receipt}
    """)
    with Office() as other:
        (tmp_path / "books.yaml").write_text((tmp_path / "shop.yaml").read_text().replace(office.url, other.url))
        flow = """
            sites: [shop.yaml, books.yaml]
            steps:
              - {run: shop.enter, with: {number: A1}, as: made}
              - open: books/new
              - {fill: Number, value: "{{ made.receipt }}"}
              - click: books.save
        """
        assert [run(flow, {"books.password": PASSWORD}).error for _ in range(2)] == [None, None]
        assert (office.saved, other.saved) == (["A1 by clerk"] * 2, ["R1", "R2"])
        assert (len(office.logins), len(other.logins)) == (1, 1)


@pytest.mark.fresh
def test_a_login_that_lives_in_web_storage_is_kept_too(site, run):
    site.page("""<button onclick="record('login'); localStorage.a = sessionStorage.b = 1; location.reload()">Enter</button>
        <script>if (localStorage.a && sessionStorage.b) document.body.innerHTML = 'Welcome'</script>""")
    run.write("url: $SITE/\nlogin: [click: Enter]\nlogged_in: Welcome", "app.yaml")
    assert [run("sites: app.yaml\nsteps: [open: app, expect: Welcome]").error for _ in range(2)] == [None, None]
    assert site.events == ["login"]


def test_a_site_that_only_a_person_can_log_in_to_leaves_the_run_waiting(run):
    run.write("url: $OFFICE/\nlogged_in: Log out", "shop.yaml")
    result = run(LISTING)
    assert (result.status, result.error.reason) == ("waiting", "needs_person")
    assert "surefoot login" in result.error.message


@pytest.mark.fresh
def test_a_sites_hosts_are_the_allow_list(site, shop, run):
    shop("allow: []")
    assert run("sites: shop.yaml\nsteps: [open: '$OTHER/?event=reached']").error.reason == "blocked"
    assert site.events == []


def test_the_first_page_is_not_loaded_again_after_the_check_of_the_login(office, shop, run, journal):
    run(LISTING)
    assert {step.result.stage for step in journal.details("last").steps[:4]} == {"shop.login"}
    office.served.clear()
    assert (run(LISTING).error, office.served) == (None, ["GET /", "GET /invoices"])


@pytest.mark.parametrize(("errors", "status"), [(1, "ok"), (9, "failed")])
def test_a_server_error_is_no_refusal_of_a_login_but_is_not_tried_for_ever(office, shop, run, errors, status):
    shop("logged_out: Password")
    office.errors["POST /login"] = errors
    assert run("sites: [shop.yaml]\nstages: {a: {retries: 9, steps: [open: shop]}}").status == status
    assert office.served.count("POST /login") == min(errors + 1, 3)


@pytest.mark.parametrize(("redraws", "status", "logins"), [(1, "ok", ["clerk"]), (3, "failed", [])])
def test_a_login_whose_click_a_redraw_takes_away_is_tried_again(office, shop, run, redraws, status, logins):
    shop("logged_out: Password")
    office.pages["/login"] = f"""<script>onmousedown = ({{ target }}) => {{
        if (target.matches("button") && (sessionStorage.presses += "!").split("!").length <= {redraws + 1})
            target.form.replaceWith(target.form.cloneNode(true))
    }}</script>"""
    assert run("sites: [shop.yaml]\nstages: {a: {retries: 9, steps: [open: shop]}}").status == status
    assert office.logins == logins


def test_a_login_that_may_have_sent_its_password_is_not_tried_again_after_a_redraw(office, shop, run):
    run.write(SITE_FILE.replace("  - click:", "  - click: Send code\n  - click:"), "shop.yaml")
    office.pages["/login"] = """<button onclick="navigator.sendBeacon('/code')">Send code</button>
        <script>onmousedown = ({ target }) => target.matches("form button") && target.replaceWith(target.cloneNode(true))</script>"""
    assert run("sites: [shop.yaml]\nstages: {a: {retries: 9, steps: [open: shop]}}").error.reason == "covered"
    assert office.served.count("POST /code") == 1


def test_a_step_does_not_wait_on_the_login_page_and_verify_outlasts_a_server_error(office, shop, run):
    shop("logged_out: Password")
    office.before["GET /new"], office.errors["GET /invoices"] = office.expire, 1
    office.on_save = lambda _: "drop"
    result = run("""
        sites: [shop.yaml]
        steps:
          - open: shop
          - {click: New invoice, expect: Invoice form, timeout: 1h}
          - {fill: Number, value: A1}
          - {click: Save, irreversible: true, expect: Invoice saved, verify: [{open: /invoices, expect: A1}]}
    """)
    assert (result.error, office.saved, len(office.logins)) == (None, ["A1"], 2)
