import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.network.classifier import classify
from surefoot.network.outgoing import OutgoingRequest
from surefoot.vocabulary.writes import Trigger


def button(words, **more):
    return Trigger("presses", words=(words,), **{"kind": "button"} | more)


FIELD = Trigger("sets", kind="field")
GO = button("Go on")


def request(line, body=""):
    method, path = line.split()
    return OutgoingRequest(method, f"http://shop{path}", (body if isinstance(body, str) else json.dumps(body)).encode())


@pytest.mark.parametrize(
    ("line", "body", "trigger", "is_write"),
    [
        ("POST /orders", "item=7", button("Sell Otter shares"), True),
        ("POST /x", "", GO, True),
        ("POST /api/token/", "", button("Create"), True),
        ("POST /api/token/", "", GO, False),
        ("POST /messages/7/read", "", button("标记已读"), True),
        ("POST /user/authRole", "", button("提交"), True),
        ("POST /tasks/7/logs", "", button("Log time"), True),
        ("POST /graphql", {"operationName": "ListingUnlist"}, button("Unlist"), True),
        ("GET /goods/setStatus?id=1", "", Trigger("sets", kind="toggle"), True),
        ("GET /goods/edit?id=1", "", button("Edit"), False),
        ("PUT /orders/7", "", button("Search"), True),
        ("POST /api/order/saveSearch", "", button("Search"), True),
        ("POST /mail/markRead", "", button("Inbox", kind="link"), True),
        ("POST /graphql", {"query": "mutation A { pay }"}, button("View"), True),
        ("POST /graphql", {"query": "query A { orders { id } }"}, button("Save"), False),
        ("POST /rpc", {"method": "model.sale.sale.search_count"}, GO, False),
        ("POST /rpc", {"method": "model.sale.sale.write"}, GO, True),
        ("POST /admin-ajax.php", "action=delete-comment", GO, True),
        ("POST /api/getOrderUpdates", "", GO, False),
        ("POST /system/user/list", "", button("确定"), False),
        ("POST /x", "q=a", button("查 询"), False),
        ("POST /x", "", button("Submit", use="search"), False),
        ("POST /x", "", button("Save", use="search"), True),
        ("POST /order/export/", "", button("Submit"), False),
        ("POST /session", "", button("Submit", use="login"), False),
        ("POST /users/sign_in", "", GO, False),
        ("POST /list.aspx", "", button("3"), False),
        ("POST /x", "", button("Next"), False),
        ("POST /x", "", button("Next", follows_entries=True), True),
        ("POST /x", "", FIELD, True),
        ("POST /x", "", replace(FIELD, has_save_button=True), False),
        ("POST /order/edit.aspx", "a=1&b=2&c=3&__EVENTTARGET=d", replace(FIELD, has_save_button=True), False),
        ("POST /order/7/update", "a=1", replace(FIELD, has_save_button=True), True),
        ("POST /x", "", None, False),
        ("POST /collect", "", GO, False),
        ("GET /orders/7/delete", "", Trigger("loads"), True),
        ("GET /do?id=7", "", button("删除", kind="link", in_record=True), True),
        ("GET /do?id=7", "", button("OK", accepts_dialog=True), True),
        ("GET /transfer", "", button("Transfer", kind="link"), False),
        ("GET /orders/7", "", button("Your refund of May is on its way", kind="link", in_record=True), False),
        ("GET /orders/list", "", button("Save"), False),
        ("GET /orders/add", "", button("Add order"), False),
    ],
)
def test_reads_and_writes(line, body, trigger, is_write):
    assert classify(request(line, body), trigger, "own").is_write == is_write


def test_another_site_gets_a_write_only_if_something_says_so():
    assert classify(request("POST /e"), GO, "other").kind == "beacon"
    assert classify(request("POST /e"), button("Pay"), "opaque").kind == "beacon"
    assert classify(request("POST /e"), button("Pay"), "other").is_write


def test_a_site_can_name_its_reads():
    assert not classify(request("POST /api/cities"), FIELD, "own", ["/cities"]).is_write
    assert not classify(request("POST /rpc", {"method": "a.quote"}), GO, "own", ["quote"]).is_write


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(max_size=30), st.integers(1_700_000_000_000, 1_900_000_000_000), st.binary(max_size=60))
def test_a_retry_is_known_by_its_data_and_any_body_can_be_read(note, stamp, noise):
    def sent(note, stamp):
        return request(f"POST /pay?_={stamp}", {"note": f"a{note}", "at": stamp, "nonce": str(stamp % 97)}).identity

    assert sent(note, stamp) == sent(note, stamp + 900) != sent(note + "x", stamp)
    for kind in ("", "multipart/form-data; boundary=x"):
        assert classify(OutgoingRequest("PUT", "http://shop/", noise, kind), GO, "own", ["/list"]).is_write


@pytest.mark.parametrize(("path", "is_write"), [("/pay/7", False), ("/orders?action=pay", True), ("/delete/7", True)])
def test_an_address_that_is_opened(path, is_write):
    opened = OutgoingRequest("GET", f"http://shop{path}", is_navigation=True)
    assert classify(opened, Trigger("loads"), "own").is_write == is_write
