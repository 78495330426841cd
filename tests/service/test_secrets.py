"""What the service leaves on disk of secrets, and that a run uses the values that were shown."""

import tempfile

import pytest

from support.services import stored_anywhere
from surefoot.service.requests import Rows

pytestmark = pytest.mark.slow

FORM = "<label>Code <input onchange=record(value)></label><button>Next</button>"
TYPING = "- open: $SITE/\n- {fill: Code, value: '{{ pin }}'}\n- click: Next\n"


def test_secret_defaults_are_encrypted_in_flows_sites_and_sub_flows_and_still_typed(client, site):
    site.page(FORM)
    files = {
        "part.yaml": "inputs:\n  pin:\n    default: >-\n      密码-part\n    secret: true\nsteps:\n" + TYPING,
        "shop.yaml": """url: $SITE/
inputs: {name: {default: clerk}, key: {<<: {secret: true, default: pin-of-site}}}
groups:
  enter:
    inputs: {pin: {secret: true, default: 'pin-of-group'}}
    steps: [{fill: Code, value: '{{ pin }}'}, {click: Next}, {fill: Code, value: '{{ key }}'}, {click: Next}]""",
    }
    flow = "sites: [shop.yaml]\ninputs: {pin: {secret: true, default: pin-of-flow}}\nsteps:\n" + TYPING
    flow += "- run: part.yaml\n- run: shop.enter"
    name, flows = client.publish(flow, "Defaults", files), client.service.flows
    client.publish(flow, "Defaults", files)
    assert flows.get(name).version == 1
    edited = {"flow.yaml": flows.files(name)["flow.yaml"] + b"\n# edited"}
    assert flows.publish_edit(flows.edited(name, 1, edited, ()), 1).version == 2
    assert client.ended(client.submit(name)).error is None
    assert site.events == ["pin-of-flow", "密码-part", "pin-of-group", "pin-of-site"]
    assert [stored_anywhere(client.service, it) for it in site.events] == [[]] * 4


def test_a_batchs_rows_are_on_no_disk_while_it_runs(client, office, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    office.needs_login, found = False, []

    def look():
        temporary = [it.name for it in tmp_path.rglob("*") if it.is_file() and b"pin-of-row" in it.read_bytes()]
        found.append(temporary + stored_anywhere(client.service, "pin-of-row"))

    office.before["GET /new"] = look
    flow = "inputs: {pin: {secret: true}}\nsteps:\n- open: $OFFICE/new\n- {fill: Number, value: '{{ pin }}'}"
    name = client.publish(flow + "\n- {click: Save, irreversible: true, expect: Invoice saved}", "Rows")
    run = client.submit(name, rows=Rows(name="rows.csv", content=b"pin\npin-of-row\n"))
    assert (client.ended(run).error, office.saved, found) == (None, ["pin-of-row"], [[]])


def test_the_listed_defaults_follow_the_environment_and_hold_on_a_worker_with_another(client, site, monkeypatch):
    files = {"shop.yaml": "url: $SITE/reply?event=staging"}
    flow = "sites: [shop.yaml]\ninputs: {n: {default: '0'}}\nsteps: [{open: shop}, {open: '$SITE/reply?event={{ n }}'}]"
    name, flows = client.publish(flow, "Shown", files), client.service.flows
    monkeypatch.setenv("SUREFOOT_INPUT_SHOP_URL", f"{site.url}/reply?event=production")
    shown = {each.name: each.default for each in flows.with_own_values(flows.get(name)).inputs}
    assert shown == {"n": "0", "shop.url": f"{site.url}/reply?event=production"}
    monkeypatch.setenv("SUREFOOT_INPUT_SHOP_URL", f"{site.url}/reply?event=elsewhere")
    for rows in (None, Rows(name="rows.csv", content=b"n\nfirst\n")):
        assert client.ended(client.submit(name, defaults=shown, rows=rows)).error is None
    assert site.events == ["production", "0", "production", "first"]
