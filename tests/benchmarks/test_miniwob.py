import json
from dataclasses import replace

import pytest

from benchmarks.miniwob import main
from benchmarks.miniwob.episode import Halted
from benchmarks.miniwob.report import report
from benchmarks.miniwob.results import Results, Terms
from benchmarks.miniwob.running import Plan, play_missing
from support.homes import furnish
from support.providers import Provider, Status
from support.tasks import done, turn
from surefoot import Invalid
from surefoot.vocabulary.settings import Settings

pytestmark = pytest.mark.slow

# As much of MiniWoB++'s protocol as the benchmark uses.
TASK = """<!doctype html><p id=query></p>
<button onclick="core.endEpisode(1)">Red</button><button onclick="core.endEpisode(-1)">Blue</button>
<div id=reward-display>Last reward</div><div id=sync-task-cover>START</div>
<script>
var WOB_DONE_GLOBAL = false, WOB_RAW_REWARD_GLOBAL = 0, seed;
Math.seedrandom = (given) => (seed = given);
var core = {
  setDataMode() {},
  startEpisodeReal() { query.textContent = `Pick red ${seed}.` },
  getUtterance: () => ({utterance: query.textContent, fields: {answer: "leaked"}}),
  endEpisode(reward) { WOB_RAW_REWARD_GLOBAL = reward; WOB_DONE_GLOBAL = true },
};
</script>"""
TERMS = Terms(model="openai:any", max_steps=5, pages="tiny")


@pytest.fixture
def pages(tmp_path):
    (tmp_path / "miniwob").mkdir()
    (tmp_path / "miniwob/pick.html").write_text(TASK)
    return tmp_path


def test_the_page_gives_the_reward_and_a_run_that_its_provider_stopped_goes_on(pages, home, warm_browser):
    def play(plan):
        warm_browser.loop.finish(play_missing(plan, Results(path, TERMS), warm_browser.chromium))

    furnish(home)
    path = pages / "results.jsonl"
    with Provider() as provider:
        plan = Plan(pages, ["pick"], range(2), 5, Settings.load(**provider.settings, allow=["127.0.0.1"]))
        provider.script(turn({"click": 'button "Blue"'}), done("This task has ended"), Status(401, "wrong key"))
        with pytest.raises(Halted, match="HTTP 401: wrong key"):
            play(plan)
        with path.open("a") as file:
            file.write('{"format": 1, "mod')
        # An agent that goes on after the end is stopped, and keeps its reward.
        provider.script(turn({"click": 'button "Red"'}), turn({"look": {"query": "reward"}}))
        play(plan)
        play(replace(plan, seeds=range(1)))
    fields = ("utterance", "reward", "claim", "steps", "model_calls", "input_tokens")
    assert [[json.loads(line)[name] for name in fields] for line in path.read_text().splitlines()] == [
        ["Pick red 0.", -1, "ok", 1, 2, 200],
        ["Pick red 1.", 1, "none", 1, 2, 200],
    ]
    assert len(provider.asked) == 5
    assert not [word for word in ("Last reward", "START", "leaked") for asked in provider.asked if word in asked.text]
    table = report(list(Results(path, TERMS).episodes.values()), TERMS, planned=3)
    assert "| **all 1** | 2 | +0.00 | 50.0% | 50.0% | 1 ok, 1 none | 1 | 1.0 | 2.0 | 220 |" in table
    assert "Incomplete: 2 of 3" in table
    with pytest.raises(Invalid, match="has episodes of openai:any"):
        Results(path, TERMS.model_copy(update={"model": "openai:other"}))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "MiniWoB++ needs a model"), (["--list", "--tasks", "pick,pock"], 'no task is named "pock"')],
)
def test_a_run_that_cannot_begin_says_why(pages, capsys, arguments, message):
    assert main(["--pages", str(pages), *arguments]) == 2
    assert message in capsys.readouterr().err


def test_a_file_that_holds_something_else_is_left_as_it_is(tmp_path):
    (path := tmp_path / "notes.txt").write_text("my notes")
    with pytest.raises(Invalid, match=r"line 1 of .* is not an episode"):
        Results(path, TERMS)
    assert path.read_text() == "my notes"
