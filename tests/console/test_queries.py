"""Search, timelines and statistics, on both databases."""

import io
import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from support.console import Past, refusal, served
from support.postgres import PASSWORD, Postgres
from surefoot.console.queries.statistics import periods

HOUR = timedelta(hours=1)
AWKWARD = "NUL \0, half a pair \ud83d and <b>markup</b>"


def _runs_to_search(past):
    past.run("a", inputs={"order": "合同-17", "buyer": "École 100%"}, ago=5 * HOUR, worker="north-1", version=1)
    past.run(
        "b",
        inputs={"order": "A_5408"},
        outputs={"rows": [{"状态": "已发货", "raw": 'x": \\uBEEF (单77)'}]},
        ago=4 * HOUR,
        schedule="Nightly",
    )
    past.run("c", status="failed", error=("covered", 'button "确定" is covered by dialog "Cookies"'), ago=3 * HOUR)
    past.step("c", 1, 'click "确定"', status="failed", page="登录已过期 Session expired")
    past.step("a", 1, 'click "确定"', page="Session expired, said a page of a good run")
    past.run("d", "Export", status="unknown", error=("unexpected", AWKWARD), outputs={"text": AWKWARD}, ago=2 * HOUR)
    past.run("e", "Export", status="failed", error=("not_found", "1 of 2 rows"), ago=HOUR, worker="south-2", version=3)
    past.run("e.1", "Export", batch="e", row=1, inputs={"order": "R-1"}, ago=HOUR)
    past.run(
        "e.2", "Export", batch="e", row=2, inputs={"order": "R-2"}, ago=HOUR, status="failed", error=("not_found", "no")
    )
    past.call("e.1", cost=0.25)
    past.run("pruned", pruned_at=past.now, result=None)
    past.step("d", 1, "open x", stage="log in", view=AWKWARD, seconds=0.5)
    past.step("d", 2, 'download "CSV"', downloads=["/mnt/elsewhere/runs/d/订单.csv"], screenshot="step-2.png")
    past.step(
        "d", 3, 'click "确定"', heals=[{"step": 3, "was": "确定", "now": "确认", "by": "lexicon", "state": "kept"}]
    )
    past.call("d", cost=0.5, step=2)
    past.call("d", cost=None, step=3)


def _a_regression(past):
    """Version 2 came with prompt 2 and a larger model, and is slower, dearer and fails half of the time."""
    name, long_ago = "Triage/分诊", timedelta(days=50)
    for number in range(20):
        past.call(past.run(f"old{number}", name, ago=long_ago, seconds=number + 1, version=1), cost=0.01)
    for number in range(4):
        ending = {"status": "failed", "error": ("model", "no")} if number % 2 else {}
        run = past.run(f"new{number}", name, ago=timedelta(days=40), seconds=30, version=2, **ending)
        past.call(run, cost=0.03, prompt_version="2", model="large")
        past.call(run, cost=0.02 if number else None, prompt="extract", model="large")
    past.run("by-hand", name, ago=timedelta(days=45), seconds=10)
    past.run("too-old", name, ago=timedelta(days=70))
    past.run("cancelled", name, ago=long_ago, status="failed", error=("interrupted", "no"), cancelled_at=past.now)
    past.run("waits", name, ago=long_ago, status="waiting", error=("needs_person", "no"))


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def api(request, tmp_path_factory):
    past = Past()
    _runs_to_search(past)
    _a_regression(past)
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    with served(tmp_path_factory.mktemp("past"), url) as api:
        past.write(api.service.database)
        api.now = past.now
        yield api


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


def found(api, **query):
    query.setdefault("since", (api.now - 24 * HOUR).isoformat())
    return " ".join(run["run"] for run in api.read("/api/runs", **query)["runs"])


def test_runs_are_found_by_flow_status_reason_and_date(api):
    assert found(api) == "e d c b a"
    assert found(api, flow="Refund") == "c b a"
    assert found(api, status=["failed", "unknown"]) == "e d c"
    assert found(api, reason="covered") == found(api, flow="Refund", status="failed") == "c"
    assert found(api, schedule="Nightly") == "b"
    shanghai = api.now.astimezone(ZoneInfo("Asia/Shanghai"))
    assert found(api, since=(shanghai - 4 * HOUR).isoformat(), until=(shanghai - 2 * HOUR).isoformat()) == "c b"
    assert found(api, batch="e") == "e.2 e.1"


def test_text_is_found_wherever_a_person_would_look_and_nowhere_else(api):
    expected = {
        "合同": "a",
        "5408": "b",  # which is also how JSON escapes 合
        "éCOLE": "a",
        "%": "a",
        "A_": "b",
        "已发货": "b",
        '"确定" cookies': "c",
        "确定 Nightly": "",
        "过期 session": "c",
        "NORTH": "a",
        "r-2": "e.2",
        "<b>": "d",
        "outputs": "",
        "' OR 1=1 --": "",
        "\\": "b",
        'x": beef (单77) 77': "b",
        "状态": "",
    }
    assert {text: found(api, text=text) for text in expected} == expected


def test_pages_neither_skip_nor_repeat_runs_that_started_together(api):
    for query, count in (({"flow": "Triage/分诊"}, 28), ({"text": "old"}, 21), ({"text": "5408"}, 1)):
        seen, cursor = [], None
        while not seen or cursor:
            page = api.read("/api/runs", limit=min(count, 7), cursor=cursor, **query)
            seen, cursor = seen + [run["run"] for run in page["runs"]], page["next"]
        assert len(seen) == len(set(seen)) == count


def test_a_wrong_search_says_what_is_wrong(api):
    wrong = {"status=faild": 'did you mean "failed"', "stauts=ok": "stauts", "since=soon": "since", "limit=0": "limit"}
    wrong |= {
        "cursor=x": "cursor",
        "cursor=999999999999999999999_a": "cursor",
        "since=0001-01-01T00:00%2B08:00": "since",
    }
    for query, words in wrong.items():
        assert words in refusal(api.get(f"/api/runs?{query}"), 422), query
    assert found(api, flow="\0", text="\0\0") == ""
    for run in ("pruned", "nothing", "%00"):
        assert "there is no run" in refusal(api.get(f"/api/runs/{run}"), 404)


def test_a_run_has_its_steps_calls_and_rows(api):
    run = api.read("/api/runs/d")
    assert run["outputs"]["text"] == run["error"]["message"] == AWKWARD.replace("\ud83d", "?")
    assert (run["steps"], run["model_calls"], run["cost"], run["rows"], run["seconds"]) == (3, 2, None, None, 1)
    first = api.read("/api/runs/d/steps", limit=2)
    rest = api.read("/api/runs/d/steps", after=first["steps"][-1]["id"])
    opened, downloaded, healed = first["steps"] + rest["steps"]
    assert (first["more"], rest["more"]) == (True, False)
    assert (opened["stage"], opened["seconds"], opened["change"]) == ("log in", 0.5, run["outputs"]["text"])
    assert (downloaded["downloads"], downloaded["screenshot"]) == (["订单.csv"], "step-2.png")
    assert healed["heals"][0]["now"] == "确认"
    assert [(it["step"], it["cost"]) for it in api.read("/api/runs/d/model-calls")["model_calls"]] == [
        (2, 0.5),
        (3, None),
    ]
    batch, row = api.read("/api/runs/e"), api.read("/api/runs/e.2")
    assert (batch["rows"], batch["cost"]) == ({"ok": 1, "failed": 1}, 0.25)
    assert (row["batch"], row["row"], row["worker"], row["version"]) == ("e", 2, "south-2", 3)


def test_statistics_point_a_regression_to_its_change(api):
    def groups(by):
        told = api.read("/api/flows/Triage%2F分诊/statistics", days=60, by=by, timezone="Asia/Shanghai")
        names = ("runs", "success_rate", "median_seconds", "p95_seconds", "mean_cost")
        return told, {it["key"]: pytest.approx([it["total"][name] for name in names]) for it in told["groups"]}

    old, by_hand = [20, 1, 10.5, 19, 0.01], [1, 1, 10, 10, 0]
    told, by_version = groups("version")
    assert list(by_version.items()) == [("2", [4, 0.5, 30, 30, 0.05]), (None, by_hand), ("1", old)]
    assert groups("model")[1] == {"large": [4, 0.5, 30, 30, 0.05], "small": old, None: by_hand}
    by_prompt = {
        "decide 1": old,
        "decide 2": [4, 0.5, 30, 30, 0.03],
        "extract 1": [4, 0.5, 30, 30, 0.02],
        None: by_hand,
    }
    assert groups("prompt")[1] == by_prompt
    assert (told["overall"]["total"]["ok"], told["overall"]["total"]["cost"]) == (23, pytest.approx(0.35))
    days = {
        start: it["runs"] for start, it in zip(told["periods"], told["overall"]["series"], strict=True) if it["runs"]
    }
    assert list(days.values()) == [20, 1, 4]
    assert list(days)[-1] <= told["versions"]["2"] and all(start.endswith("T16:00:00Z") for start in days)
    assert "time zone" in refusal(api.get("/api/flows/Refund/statistics?timezone=../x"), 422)


def test_a_version_that_is_older_than_the_range_keeps_its_first_run_and_gets_no_mark(home):
    past = Past()
    for number, (days, version) in enumerate([(20, 1), (10, 2), (3, 2), (2, 3)]):
        past.call(
            past.run(f"r{number}", ago=timedelta(days=days), version=version), cost=0, prompt_version=str(version)
        )
    with served(home) as api:
        past.write(api.service.database)
        for by in ("version", "prompt", "model"):
            week, month = (api.read("/api/flows/Refund/statistics", days=days, by=by) for days in (7, 30))
            ages = [(past.now - datetime.fromisoformat(it["first_at"])) / timedelta(days=1) for it in week["groups"]]
            assert ages == pytest.approx([20] if by == "model" else [2, 10])
            assert (list(week["versions"]), list(month["versions"])) == (["3"], ["1", "2", "3"])


def test_a_whole_output_is_downloaded_with_a_pages_formula_as_text(home):
    past, rows = Past(), [{"单号": f"00{number}", "备注": "=1+1"} for number in range(250)]
    past.run("long", outputs={"订单/全部": rows})
    with served(home) as api:
        past.write(api.service.database)
        got = {
            kind: api.get(f"/api/runs/long/outputs/订单%2F全部?format={kind}").content
            for kind in ("json", "csv", "xlsx")
        }
        assert "no output" in refusal(api.get("/api/runs/long/outputs/other"), 404)
    assert json.loads(got["json"]) == rows
    lines = got["csv"].decode("utf-8-sig").splitlines()
    assert (len(lines), lines[0], ",=" in lines[-1]) == (251, "单号,备注", False)
    last = openpyxl.load_workbook(io.BytesIO(got["xlsx"])).active[251]
    assert [(cell.value, cell.data_type) for cell in last] == [("00249", "s"), ("=1+1", "s")]


def test_the_rows_of_a_batch_count_as_runs_and_the_batch_does_not(api):
    assert api.read("/api/flows/Export/statistics", by="version")["groups"][0]["total"]["success_rate"] == 0.5
    counts = {it["flow"]: (it["runs"], it["ok"]) for it in api.read("/api/activity")["flows"]}
    assert counts == {"Export": (3, 1), "Refund": (3, 2), "Triage/分诊": (0, 0)}


def test_the_health_check_fails_while_the_database_is_away(postgres, home):
    with served(home, postgres.new_database()) as api:
        assert api.read("/api/health") == {"queued": 0, "running": 0, "inbox": 0, "workers": 0}
        postgres.stop()
        try:
            for path in ("/api/health", "/api/runs"):
                assert PASSWORD not in refusal(api.get(path), 503)
            assert api.get("/api/events").text == ""
        finally:
            postgres.start()
        assert api.read("/api/runs")["runs"] == []


def test_periods_follow_the_clocks_when_they_change():
    berlin, noon = ZoneInfo("Europe/Berlin"), datetime(2026, 3, 29, 12, 30, tzinfo=UTC)
    assert {start.astimezone(berlin).hour for start in periods(noon + 48 * HOUR, 30, berlin)} == {0}
    hours = periods(noon, 1, berlin)
    assert hours == [noon.replace(minute=0) - back * HOUR for back in reversed(range(23))]
