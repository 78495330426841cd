"""The command, its report, and a model's leads."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.providers import Provider, Status
from support.sessions import headless_shell

pytestmark = pytest.mark.slow

NASTY = "<img src=x onerror=alert(1)>"
PAGE = f"<meta charset=utf-8><button>确定</button><p><button>Pay</button><div style='position:fixed;inset:40px 0 0;background:#eee'>{NASTY.replace('<', '&lt;')}</div><canvas style='position:fixed;right:0'></canvas>"
LINES = [
    {"id": "a1", "page": "shop.html", "x": 20, "y": 18, "target": "确定"},
    {"id": NASTY, "page": "shop.html", "x": 20, "y": 56, "target": "Pay"},
    "not an action",
    {"id": 4, "page": "shop.html", "x": 1200, "y": 90},
    {"id": "a5", "page": "missing.html", "x": 1, "y": 1},
    {"id": "a6", "page": "shop.html", "claim": "not_found", "target": "确定"},
]


def write(folder):
    (folder / "shop.html").write_text(PAGE, encoding="utf-8")
    (folder / "actions.jsonl").write_text("\n".join(map(json.dumps, LINES)))
    return folder / "actions.jsonl"


def test_the_command_prints_the_verdicts_and_writes_one_report_that_needs_nothing_else(tmp_path, their_page):
    command = [sys.executable, "-W", "error", "-m", "surefoot.cli", "audit", write(tmp_path), "--json"]
    browser = {"SUREFOOT_BROWSER": shell} if (shell := headless_shell()) else {}
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | browser, check=True)
    result = json.loads(done.stdout)
    verdicts = [(each["id"], each["verdict"]) for each in result["actions"]]
    assert verdicts == [("a1", "visible"), (NASTY, "invisible"), (4, "unknown"), ("a5", "unknown")]
    assert (result["status"], result["invisible_rate"], result["model_calls"]) == ("ok", 0.5, 0)
    assert [each["line"] for each in result["bad_lines"]] == [3, 5]
    assert "line 3: it is not an object" in done.stderr

    async def read(page):
        asked = []
        page.on("request", lambda request: request.url.startswith("data:") or asked.append(request.url))
        await page.goto(Path(result["report"]).as_uri())
        assert await page.locator("img, script").count() == 0
        assert await page.locator("image").count() == 1
        assert "50.0%" in await page.locator(".rate").inner_text()
        await page.locator(".why-invisible").get_by_text("covered").click()
        card = page.locator("article:visible")
        assert (await card.locator(".words").inner_text()).count(NASTY) == 2
        assert await card.locator("> button").locator("rect.target, rect.cover, [href='#point']").count() == 3
        await card.locator("> button").click()
        assert await card.get_by_text("The page, drawn again").is_visible()
        return asked

    assert len(their_page(read)) == 1


def test_a_models_lead_stands_beside_the_verdict_and_its_failure_costs_only_leads(tmp_path, audit_of):
    with Provider() as provider:
        provider.always = lambda asked: (
            Status(401) if "could not find the target\n" in asked.text else {"lead": "It was visible after all."}
        )
        result = audit_of(write(tmp_path), explain=True, **provider.settings).written()
    assert [(each["verdict"], each["lead"]) for each in result["actions"][:2]] == [
        ("visible", None),
        ("invisible", "It was visible after all."),
    ]
    assert all('button "Pay"' in asked.text and "<data " in asked.text for asked in provider.asked)
    assert result["claims"][0]["finding"] == "in_plain_sight"
    assert result["notes"][0].startswith("1 of 2 failures have no lead")
