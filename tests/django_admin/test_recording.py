"""A chore on a real Django admin, recorded from real input events and replayed with other inputs."""

import pytest

from support.django_shop import PASSWORD
from support.people import Studio

pytestmark = pytest.mark.slow


def test_a_recorded_chore_changes_another_order(shop, warm_browser, tmp_path):
    async def chore(person):
        await person.type("#id_username", "clerk")
        await person.type("#id_password", "mistyped-1\n")
        await person.page.wait_for_selector(".errornote")
        await person.type("#id_password", PASSWORD + "\n")
        await person.click("a:text-is('Orders')")
        await person.type("#searchbar", "SO-1017\n")
        await person.page.wait_for_url("**q=SO-1017")
        await person.click("#result_list a:text-is('SO-1017')")
        await person.type(".select2-selection", "Row")
        await person.click(".select2-results__option:text-is('Rowan')", "label:text('Status')")
        await person.press("s")
        await person.click("#calendarlink0", "#calendarin0 a:text-is('17')")
        await person.type("#id_note", "Call first")
        await person.click("[name=_save]")

    studio = Studio(warm_browser, tmp_path)
    steps = studio.record(f"{shop.url}/admin/", chore)
    assert [next(iter(step.items())) for step in steps] == [
        *[("fill", "Username"), ("fill", "Password"), ("press", "Enter"), ("click", "Orders")],
        *[("fill", "Search"), ("press", "Enter"), ("click", {"name": "{{ search }}", "role": "link"})],
        *[("select", "Customer"), ("select", "Status"), ("fill", "Due"), ("fill", "Note"), ("click", "Save")],
    ], studio.saved.text
    assert steps[-1] == {"click": "Save", "irreversible": True, "expect": "was changed successfully"}
    assert PASSWORD not in repr(studio.saved)
    assert "mistyped" not in repr(studio.saved)
    studio.replay(password=PASSWORD, search="SO-1030", customer="青禾", status="New", due="2026-07-04", note="先打电话")
    changed = "select number, name, status, due, note from shop_order join shop_customer c on c.id = customer_id where note != ''"
    assert shop.query(changed + " order by number") == [
        ("SO-1017", "Rowan", "shipped", "2026-03-17", "Call first"),
        ("SO-1030", "青禾", "new", "2026-07-04", "先打电话"),
    ]
