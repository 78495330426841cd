"""The example flows against a real Django admin, judged by its database."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

import surefoot
from support.accessibility import compare
from support.django_shop import PASSWORD

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(shop, flow, **inputs):
    return surefoot.run(EXAMPLES / "django" / flow, {"site": shop.url, "password": PASSWORD, **inputs}, timeout=30)


@pytest.mark.parametrize(
    ("shop", "flow", "note"),
    [
        ("en-us", "ship-order.yaml", "Shipped, 187.00 to collect"),
        ("zh-hans", "ship-order.zh.yaml", "已发货，应收 187.00 元"),
    ],
    indirect=["shop"],
)
def test_an_order_is_found_changed_and_exported(request, shop, flow, note):
    # One of the two runs as a newcomer's first does: in the full browser, with no journal yet.
    if ".zh." in flow:
        request.getfixturevalue("quick_start")
    inputs = ["--input", f"site={shop.url}", "--input", f"password={PASSWORD}"]
    command = [Path(sys.executable).with_name("surefoot"), "run", EXAMPLES / "django" / flow, *inputs, "--json"]
    result = json.loads(subprocess.run([*command, "--timeout", "30"], capture_output=True, check=False).stdout)
    assert (result["status"], result["error"]) == ("ok", None)
    assert shop.query("select number, note from shop_order where status = 'shipped'") == [("SO-1017", note)]
    with Path(result["outputs"]["export"]).open(encoding="utf-8-sig") as file:
        exported = [(row["number"], row["status"]) for row in csv.DictReader(file)]
    assert exported == shop.query("select number, status from shop_order order by number")


@pytest.mark.usefixtures("quick_start")
def test_a_popup_writes_back_and_a_duplicate_is_refused_by_the_site(shop):
    inputs = {"order": "N-1", "customer": "远帆贸易", "email": "yf@example.test"}
    assert run(shop, "new-customer-order.yaml", **inputs).error is None
    assert run(shop, "new-customer-order.yaml", **inputs).error.reason == "rejected"
    joined = "select name, total from shop_order join shop_customer c on c.id = customer_id where number = 'N-1'"
    assert shop.query(joined) == [("远帆贸易", 86.5)]


@pytest.mark.usefixtures("quick_start")
def test_an_order_is_deleted_and_every_page_of_the_rest_is_read(shop):
    result = run(shop, "delete-order.yaml", order="SO-1022")
    assert result.error is None
    assert shop.query("select count(*), sum(number = 'SO-1022') from shop_order") == [(39, 0)]
    paid = shop.query("select number, total from shop_order where status = 'paid' order by number")
    assert result.outputs["paid"] == [{"order": number, "amount": f"{total:.2f}"} for number, total in paid]


def test_roles_and_names_agree_with_the_browsers_on_the_admins_pages(shop, session):
    session.open(f"{shop.url}/admin/")
    session.fill("Username", "clerk")
    session.fill("Password", PASSWORD)
    session.press("Enter")
    pairs = []
    for path in ("", "shop/order/", "shop/order/1/change/", "shop/order/export/", "auth/user/1/change/"):
        session.open(f"/admin/{path}")
        pairs += compare(session)
    assert len(pairs) > 150
    assert [pair for pair in pairs if pair[0] != pair[1]] == []
