"""The main example, as far as it goes with Django admin alone."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import surefoot
from support.django_shop import PASSWORD

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples/daily-orders"


@pytest.mark.usefixtures("quick_start")
def test_new_orders_are_entered_past_a_bad_one_and_a_mismatch_is_found(shop, tmp_path):
    flow = yaml.safe_load((EXAMPLE / "flow.yaml").read_text("utf-8"))
    del flow["stages"]["open_tickets"]
    summary = next(step["value"] for step in flow["finally"] if step.get("fill") == "Message Body")
    flow["stages"]["open_tickets"] = {"steps": [{"set": {"tickets": "{{ [] }}"}}]}
    flow |= {"sites": [str(EXAMPLE / "sites/shop.yaml")], "finally": [{"set": {"summary": summary}}]}
    (tmp_path / "flow.yaml").write_text(yaml.safe_dump(flow, sort_keys=False))
    supplier = runpy.run_path(str(EXAMPLE / "make_workbook.py"))
    orders = supplier["sample_orders"]()
    supplier["write_workbook"](tmp_path / "orders.xlsx", [orders[0], replace(orders[2], due="待定"), orders[7]])

    inputs = {"workbook": "orders.xlsx", "shop.url": f"{shop.url}/admin/", "shop.password": PASSWORD}
    result = surefoot.run(tmp_path / "flow.yaml", inputs, timeout=30)

    added = "select number, name, total, due from shop_order join shop_customer c on c.id = customer_id where number > 'SO-1040'"
    assert shop.query(added) == [("SO-1046", "青禾", 989, "2026-03-08")]
    assert [(it["key"], it["other"]["booked"]) for it in result.outputs["mismatches"]] == [("SO-1039", "440.00")]
    new, bad, good, mismatches, *_ = result.outputs["summary"].splitlines()
    assert (result.status, new, good, mismatches) == ("failed", "New orders: 2", "SO-1046: ok", "Mismatches: 1")
    assert bad.startswith("SO-1041: failed") and "待定" in bad
