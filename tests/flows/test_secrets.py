"""Where a flow's secrets may be typed, and that no form of them is left on disk."""

import base64

import pytest
from PIL import Image

from support.office import PASSWORD
from surefoot.flows.recipes import Each
from surefoot.flows.starting import start_run
from surefoot.vocabulary.errors import Invalid

LOGIN = """<label>Password <input type=password oninput="record(location.hostname)"></label>"""
TYPING = "- {fill: Password, value: '{{ pin }}'}"
CARD = "4111222233334444"


def files_with(home, text):
    return [path.name for path in home.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("steps", "hosts"),
    [
        ("- open: https://A.test/x\n- open: /y", {"a.test"}),
        ("- open: '{{ base }}/x'\n- open: 'https://{{ tenant }}.c.test/'", {"b.test", "acme.c.test"}),
        ("- {read: Link, as: it}\n- open: '{{ it }}'\n- open: 'https://a.test{{ it }}'", set()),
        ("- {read: Number, as: it}\n- open: '{{ base }}/orders/{{ it }}'", {"b.test"}),
        ("- set: {it: 'https://d.test/'}\n- {open: '{{ it }}', when: Moved}", {"d.test"}),
        ("- for_each: [e, f]\n  steps: [{open: 'https://{{ item }}.test/'}]", {"e.test", "f.test"}),
        ("- {run: part.yaml, with: {at: '{{ base }}'}}\n- run: part.yaml", {"b.test", "part.test"}),
    ],
)
def test_by_default_a_secret_belongs_to_the_hosts_that_the_flow_opens_by_name(plan, write_flow, steps, hosts):
    write_flow("inputs: {at: {default: 'https://part.test'}}\nsteps: [{open: '{{ at }}/'}]", "part.yaml")
    inputs = {"pin": "pin-4711", "base": "https://b.test", "tenant": "acme"}
    made = plan("inputs: {pin: {secret: true}, base: {}, tenant: {}}\nsteps:\n" + steps, inputs)
    assert set(made.secrets.hosts_for(["pin-4711"])) == hosts


def test_a_sites_secret_belongs_to_the_hosts_that_its_file_opens_and_not_to_the_flows(plan, write_flow):
    site = "url: https://shop.test/\ninputs: {pin: {secret: true, default: pin-4711}}\nlogged_in: Hello\n"
    write_flow(site + "login: [{open: 'https://sso.test/'}]", "shop.yaml")
    made = plan("sites: [shop.yaml]\nsteps: [{open: 'https://other.test/'}]")
    assert made.secrets.hosts_for(["pin-4711"]) == ("shop.test", "sso.test")


@pytest.mark.slow
@pytest.mark.parametrize("address", ["/reply?to=$OTHER/login", "/framed"])
def test_a_secret_is_not_typed_where_a_redirect_or_a_frame_leads_until_that_host_is_named(run, site, address):
    site.page(LOGIN, "/login")
    site.page("<iframe src=$OTHER/login></iframe>", "/framed")
    flow = "inputs: {pin: {secret: true%s}}\nsteps:\n- open: $SITE" + f"{address}\n{TYPING}"
    error = run(flow % "", {"pin": "pin-4711"}).error
    assert (error.reason, site.events) == ("blocked", [])
    advice = error.message.partition("give the secret ")[2]
    assert advice == "hosts: [127.0.0.1, localhost]"
    assert (run(flow % f", {advice}", {"pin": "pin-4711"}).error, set(site.events)) == (None, {"localhost"})


@pytest.mark.slow
def test_a_secret_is_typed_in_a_local_file_and_on_the_hosts_of_a_sub_flows_input(run, site):
    site.page(LOGIN, "/login")
    page = run.write("<label>Password <input type=password></label>", "login.html")
    run.write(f"inputs: {{pin: {{secret: true, hosts: [localhost]}}}}\nsteps:\n{TYPING}", "part.yaml")
    steps = f"- open: {page.as_uri()}\n{TYPING}\n- open: $SITE/reply?to=$OTHER/login\n"
    flow = "inputs: {pin: {secret: true}}\nsteps:\n" + steps + "- {run: part.yaml, with: {pin: '{{ pin }}'}}"
    assert (run(flow, {"pin": "pin-4711"}).error, set(site.events)) == (None, {"localhost"})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "shown"),
    [
        ("maxlength=10", CARD[:10]),
        (r"""onkeyup="value = value.replace(/\D/g, '').replace(/(\d{4})(?=\d)/g, '$1 ')" """, "4111 2222 3333 4444"),
        (r"""onblur="value = value.replace(/(\d{4})(?=\d)/g, '$1.')" """, "4111.2222.3333.4444"),
    ],
)
def test_a_secret_that_its_field_cuts_or_groups_is_in_no_error_journal_or_picture(run, site, home, field, shown):
    encoded = base64.b64encode(f"a:{CARD}".encode()).decode()
    site.page(f"""<style>input, p {{ color: #f00; font: bold 30px monospace }}</style>
        <label>Card <input {field}></label><button>Next</button><p>{CARD[:7]}<br>{CARD[7:]}<p>{encoded}""")
    steps = "- open: $SITE/\n- {fill: Card, value: '{{ card }}'}\n- click: Next\n- {click: Absent, timeout: 0.2}"
    result = run("inputs: {card: {secret: true}}\nsteps:\n" + steps, {"card": CARD}, snapshots=True)
    assert result.status == "failed"
    assert shown not in result.model_dump_json()
    assert [files_with(home, it) for it in (shown, CARD[7:], encoded[4:-4])] == [[], [], []]
    pictures = [Image.open(path).convert("RGB") for path in (home / "runs" / result.run).glob("*.png")]
    assert pictures
    assert not any(red - green > 100 for it in pictures for _, (red, green, _) in it.getcolors(1 << 20))


@pytest.mark.parametrize(
    "rows", ["user,card\nann,4.11122E+15\n", "user,card\nann,ab,4.11122\n", "ann,pw-4.11122\nbob,pw-4.11122x\n"]
)
def test_a_refused_cell_is_not_quoted_if_it_may_be_a_secret(write_flow, rows):
    flow = write_flow("inputs: {user: {}, card: {secret: true}}\nsteps: [back]")
    with pytest.raises(Invalid, match=r"rows\.csv") as refusal:
        start_run(flow, {}, {}, each=Each(file=write_flow(rows, "rows.csv")))
    assert "11122" not in str(refusal.value)


@pytest.mark.slow
def test_a_pages_own_stars_do_not_stop_a_resume(run, site):
    flow = "inputs: {card: {}}\nsteps:\n- open: $SITE/late\n- {click: '{{ card }}'}"
    assert run(flow, {"card": "Visa ****2200"}).status == "failed"
    site.page("<button onclick=record('chosen')>Visa ****2200</button>", "/late")
    assert (run.resume().error, site.events) == (None, ["chosen"])


@pytest.mark.slow
def test_saved_logins_and_checkpoints_are_encrypted(run, office, shop, home):
    saving = "- open: shop/new\n- {click: Save, irreversible: true, expect: Invoice saved}\n- fail: Stop"
    assert run("sites: [shop.yaml]\nsteps:\n" + saving).status == "failed"
    assert [len(list((home / folder).iterdir())) for folder in ("logins", "checkpoints")] == [1, 1]
    assert [files_with(home, it) for it in (*office.sessions, PASSWORD)] == [[], []]
