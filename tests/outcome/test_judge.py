"""The judge is a pure function, so these need no browser."""

import json

import pytest

from surefoot.outcome.envelope import failure_in
from surefoot.outcome.judge import judge
from surefoot.text.outcome_words import says_failure, says_success
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.observation import (
    ErrorPage,
    Expectation,
    Message,
    Observation,
    PageChange,
    PageEvidence,
    RequestRecord,
    WriteRecord,
)
from surefoot.vocabulary.results import Dialog
from surefoot.vocabulary.steps import parse_step
from surefoot.vocabulary.writes import Classification, Envelope, Trigger

SAVE = Trigger("presses", words=("Save",), kind="button", submits=True)
HOLDS, UNMET = Expectation(None), Expectation('"Saved" is not visible')
ONE, TWO = (("id", "1"),), (("id", "2"),)
POSTED = (RequestRecord("POST", "http://shop/new", "page", 200),)


def write(status=200, answer="", *, aside=False, address="http://shop/orders", **more):
    answer = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    return WriteRecord("POST", address, Classification("write", "", aside), status=status, answer=answer, **more)


def seen(*evidence, trigger=SAVE, invalid=(), undone="", asks="", **more):
    writes = tuple(each for each in evidence if isinstance(each, WriteRecord))
    page = PageEvidence(tuple(each for each in evidence if isinstance(each, Message)), invalid, undone, asks=asks)
    given = {"has_intent": bool(writes), "has_acted": True, "means_to_write": trigger is SAVE}
    return Observation(writes=writes, page=page, trigger=trigger, **given | more)


def toast(text, tone="", **more):
    return Message(text, "toast", tone, **more)


CASES = {
    "accepted": ({}, seen(write()), "ok", "confirmed", ""),
    "500": ({}, seen(write(500)), "unknown", None, "HTTP 500"),
    "500 though the page says yes": ({"expect": "Saved"}, seen(write(500), expectation=HOLDS), "unknown", None, "500"),
    "no answer": ({}, seen(write(None, failure="net::ERR_FAILED")), "unknown", None, "no answer"),
    "still open": ({}, seen(write(None)), "unknown", None, "not answered"),
    "no server": ({}, seen(write(None, failure="x", why_unreachable="refused")), "failed", "not_sent", "not sent"),
    "409": ({}, seen(write(409, {"detail": "Locked by Ada"})), "failed", "refused", "Locked by Ada"),
    "409 under a banner": ({}, seen(write(409), toast("Refund sent")), "unknown", None, "409"),
    "envelope": ({}, seen(write(200, {"code": 5001, "msg": "库存不足"})), "failed", "refused", "库存不足"),
    "half accepted": ({}, seen(write(), write(422, address="http://shop/lines")), "unknown", None, "accepted"),
    "renewed token": ({}, seen(write(401, content=ONE), write(200, content=ONE)), "ok", "confirmed", ""),
    "another request is no retry": ({}, seen(write(401, content=ONE), write(content=TWO)), "unknown", None, "401"),
    "sent again with force": ({}, seen(write(409, content=ONE), write(content=(*ONE, ("force", "1")))), "ok", "confirmed", ""),
    "a timeout behind the server": ({}, seen(write(200, {"code": 9, "msg": "调用下游超时"})), "unknown", None, "超时"),
    "a login that timed out": ({}, seen(write(200, {"code": 9, "msg": "登录超时"})), "failed", "refused", "超时"),
    "a code and no message": ({}, seen(write(200, {"code": 500, "msg": None})), "failed", "refused", "500"),
    "zero for a failure": ({}, seen(write(200, {"code": 0, "msg": "余额不足", "data": ""})), "failed", "refused", "余额"),
    "ASP.NET's wrapper": ({}, seen(write(200, {"d": '{"Success": false}'})), "failed", "refused", "false"),
    "a mutation's errors": ({}, seen(write(200, {"data": {"pay": {"userErrors": [{"message": "Too late"}]}}})), "failed", "refused", "Too late"),
    "accepted, and the list failed": ({}, seen(write(200, {"code": 200}), toast("系统异常")), "unknown", None, "系统异常"),
    "another call failed": ({}, seen(write(), toast("Error"), requests=(RequestRecord("GET", "http://shop/list", "call", 500),)), "unknown", None, "Error"),
    "a part worked": ({}, seen(write(), toast("成功 1 条，失败 2 条")), "unknown", None, "失败 2"),
    "a crash in a 200": ({}, seen(write(), Message("Fatal error: Uncaught X", "text")), "unknown", None, "Fatal"),
    "red words, and the expectation unmet": ({"expect": "Saved"}, seen(toast("Busy", "bad"), expectation=UNMET), "failed", None, "did not hold"),
    "red words, though it holds": ({"expect": "Saved"}, seen(toast("Busy", "bad"), expectation=HOLDS), "failed", None, "Busy"),
    "advice": ({}, seen(write(), toast("提交成功！如有错误请联系管理员")), "ok", "confirmed", ""),
    "a rule in red": ({}, seen(write(), toast("Only drafts can be deleted.", "bad")), "failed", "refused", "drafts"),
    "a state in red": ({}, seen(write(), toast("该单据已提交，不可撤销", "bad")), "unknown", None, "不可撤销"),
    "a failure that offers help": ({}, seen(write(), toast("It failed. Need help?")), "failed", "refused", "help"),
    "a script got the login page": ({}, seen(write(led_to_login=True), toast("保存成功")), "unknown", None, "logged out"),
    "nothing was chosen": ({}, seen(toast("请至少选择一条记录")), "failed", None, "请至少"),
    "a counter fails": ({}, seen(write(), write(503, aside=True)), "ok", "confirmed", ""),
    "the only write is aside": ({}, seen(write(503, aside=True)), "unknown", None, "503"),
    "failure toast": ({}, seen(write(), toast("保存失败")), "failed", "refused", "保存失败"),
    "red toast in German": ({}, seen(write(), toast("Nummer vergeben", "bad")), "failed", "refused", "vergeben"),
    "red toast of success": ({}, seen(write(), toast("Deleted", "bad")), "ok", "confirmed", ""),
    "old failure": ({}, seen(write(), toast("Could not save", is_new=False)), "ok", "confirmed", ""),
    "yes and no": ({}, seen(write(), toast("Saved"), toast("Mail failed")), "unknown", None, "Mail failed"),
    "a hint of what is next": ({}, seen(write(), Message("You must sign it by May", "text")), "ok", "confirmed", ""),
    "no errors": ({}, seen(write(), toast("导入 10 条，失败 0 条")), "ok", "confirmed", ""),
    "echo of a comment": ({}, seen(write(), Message("Build failed", "text"), entered=("Build failed",)), "ok", "confirmed", ""),
    "echo of the button": ({}, seen(write(), toast("Claim rejected"), trigger=Trigger("presses", words=("Reject",))), "ok", "confirmed", ""),
    "a question": ({}, seen(Message("Delete it? This cannot be undone", "dialog", "bad")), "ok", None, ""),
    "a record's own words": ({}, seen(Message("Sync failed", "alert", came_with_page=True), trigger=Trigger("presses", kind="link")), "ok", None, ""),
    "form back": ({}, seen(write(), Message("必填", "field", field="合同号"), requests=POSTED, has_loaded=True), "failed", "refused", "合同号"),
    "form reset after saving": ({}, seen(write(), toast("Saved"), Message("Required", "field", field="Name")), "ok", "confirmed", ""),
    "old field error stops it": ({}, seen(Message("Bad", "field", field="Mail", is_new=False)), "failed", None, "Mail"),
    "browser's validation": ({"irreversible": True}, seen(invalid=(Message("Fill it in", "field", field="Cost"),), has_intent=True), "failed", "not_sent", "Cost"),
    "native alert": ({}, seen(write(), dialogs=(Dialog(kind="alert", message="Error: card expired", accepted=True),)), "failed", "refused", "card expired"),
    "expects the complaint": ({"expect": "is taken"}, seen(write(409), toast("That name is taken"), expectation=HOLDS), "ok", "refused", ""),
    "a branch awaits it": ({}, seen(write(), toast("Wrong code", "bad"), watched=("Wrong code",)), "ok", "refused", ""),
    "success inside a failure": ({"expect": "提交成功"}, seen(write(), toast("操作失败：提交成功后才能打印"), expectation=UNMET), "unknown", None, "操作失败"),
    "warning on the next page": ({}, seen(write(302), toast("Saved"), Message("Payment failed", "alert", came_with_page=True), url="http://shop/done"), "ok", "confirmed", ""),
    "only that warning": ({}, seen(write(302), Message("Payment failed", "alert", came_with_page=True), url="http://shop/done"), "unknown", None, "Payment failed"),
    "login page": ({}, seen(write(302), is_logged_out=True), "unknown", None, "logged out"),
    "rolled back": ({}, seen(write(), undone="Approved"), "unknown", None, "put that back"),
    "error page": ({}, seen(write(302), error_page=ErrorPage("http://shop/x", 500)), "unknown", None, "500"),
    "unmet": ({"expect": "Saved"}, seen(write(), expectation=UNMET), "failed", "confirmed", "did not hold"),
    "unmet and marked": ({"expect": "Saved", "irreversible": True}, seen(write(), expectation=UNMET), "unknown", None, "did not hold"),
    "marked, with no evidence": ({"irreversible": True}, seen(has_intent=True), "unknown", None, "add an expect"),
    "its own refused": ({"refused": "No"}, seen(write(), expectation=Expectation(None, True)), "failed", "refused", '"No"'),
    "only a confirmation page": ({}, seen(write(is_navigation=True), asks="question"), "ok", "not_sent", ""),
    "stopped at the gate": ({}, seen(write(None, is_stopped=True), refusal=Refusal("blocked", "no"), has_intent=False), "failed", None, "no"),
    "script error": ({}, seen(has_thrown=True, change=PageChange(looks_the_same=True)), "failed", None, "script failed"),
}  # fmt: skip


@pytest.mark.parametrize(("keys", "observation", "status", "settlement", "words"), CASES.values(), ids=CASES)
def test_the_status_follows_from_the_evidence(keys, observation, status, settlement, words):
    outcome = judge(parse_step({"click": "Save", **keys}), observation)
    assert (outcome.status, outcome.settlement) == (status, settlement)
    assert words in outcome.refusal.message if words else outcome.refusal is None


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ({"success": False, "message": "Out of stock"}, "Out of stock"),
        ({"ok": False}, "success is false"),
        ({"errcode": 40001, "errmsg": "bad token"}, "bad token"),
        ({"code": -1, "msg": "系统繁忙"}, "系统繁忙"),
        ({"code": 1, "msg": "单号重复"}, "单号重复"),
        ({"status": 422, "msg": "校验"}, "校验"),
        ({"status": "error", "message": "No"}, "No"),
        ({"data": None, "errors": [{"message": "Forbidden"}]}, "Forbidden"),
        ({"id": 3, "error": {"code": -32000, "message": "Locked"}}, "Locked"),
        ([{"data": {}}, {"errors": [{"message": "Gone"}]}], "Gone"),
        ({"errors": {"name": ["is taken"]}}, "name: is taken"),
        ({"code": 0, "msg": ""}, None),
        ({"code": 200, "msg": "操作成功"}, None),
        ({"code": 1, "msg": "ok"}, None),
        ({"code": 1, "msg": "请到列表查看"}, None),
        ({"code": "000000", "msg": "受理"}, None),
        ({"code": 10000, "msg": "Success"}, None),
        ({"success": True, "code": 7, "message": "Queued as 7"}, None),
        ({"id": 7, "status": "failed", "message": "A record of a failed job"}, None),
        ({"error": None, "errors": [], "data": 1}, None),
        ({"error": 0, "url": "/a.png"}, None),
        ([{"status": "error"}], None),
    ],
)
def test_a_failure_inside_a_200(answer, said):
    assert failure_in(json.dumps(answer)) == said


def test_a_sites_own_envelope_overrules_the_common_ones():
    envelope = Envelope(field="head.rc", ok=["7"], message="head.text")
    assert failure_in('{"head": {"rc": 7}, "code": 9, "msg": "x"}', envelope) is None
    assert failure_in('{"head": {"rc": 0, "text": "额度已满"}}', envelope) == "额度已满"


@pytest.mark.parametrize(
    ("text", "is_failure", "is_success"),
    [
        ("The order “Failed delivery” was changed successfully.", False, True),
        ("Imported 12, 0 errors", False, True),
        ("Imported 12, 10 errors", True, False),
        ("Your change was not saved", True, False),
        ("保存不成功", True, False),
        ("This cannot be undone", False, False),
    ],
)
def test_the_words_of_a_message(text, is_failure, is_success):
    assert (says_failure(text), says_success(text)) == (is_failure, is_success)
