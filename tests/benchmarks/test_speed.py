"""The speed benchmark's own checks can fail. No peer is installed or started here."""

import os
import sys
from types import SimpleNamespace

import psutil
import pytest

from benchmarks.speed.completeness import Inventory, Row, has_every_cell, lost_by_surefoot
from benchmarks.speed.processes import Failed, running
from benchmarks.speed.profile import AFTER, BEFORE, BETWEEN, Call, shares
from benchmarks.speed.report import at_most, ratio
from benchmarks.speed.turns import Rounds, schedule
from support.processes import wait_until_gone

pytestmark = pytest.mark.slow

PAGE = Inventory([Row(["SO-1", "青禾", "3.00"], 2), Row(["SO-2", "青禾", "14.50"], 2)], ["Add", "Add", "Add order"])
VIEW = """link "Add" @1 link "Add" @2
link "ADD ORDER" @3
|checkbox @4|link "SO-1" @5|青禾|3.00|
|checkbox @6|link "SO-2" @7|青禾|14.50|"""


def test_a_whole_view_has_lost_nothing():
    assert has_every_cell(VIEW, PAGE)
    assert lost_by_surefoot(VIEW, PAGE) == []


@pytest.mark.parametrize(("was", "now"), [("@5|青禾", "@5|"), ("3.00", "13.00"), ("SO-2", "SO-20")])
def test_a_lost_or_changed_cell_is_noticed(was, now):
    view = VIEW.replace(was, now)
    assert not has_every_cell(view, PAGE)
    assert [loss.startswith("a cell") for loss in lost_by_surefoot(view, PAGE)] == [True]


@pytest.mark.parametrize(
    ("gone", "loss"),
    [
        ("checkbox @6", "a control of the row SO-2 | 青禾 | 14.50"),
        ('link "Add" @2', 'the control "Add"'),
        (" @3", 'the control "Add order"'),
    ],
)
def test_a_lost_control_is_noticed(gone, loss):
    assert lost_by_surefoot(VIEW.replace(gone, ""), PAGE) == [loss]


def test_a_target_is_judged_against_the_best_peer_and_never_without_figures():
    peers = {"slow": 900, "quick": 90}
    assert [ratio("", ours, peers, 1 / 3).verdict for ours in (29, 31, None)] == ["met", "MISSED", "not judged"]
    assert ratio("", 1, {}, 1).verdict == "not judged"
    assert [at_most("", ours, 80, "ms").verdict for ours in (80, 81, None)] == ["met", "MISSED", "not judged"]


def test_a_profile_gives_each_moment_to_the_latest_open_call():
    calls = [
        Call("earlier", -5, 30),
        Call("load", 1, 8),
        Call("pass", 2, 4),
        Call("view", 11, 15),
        Call("next", 21, 22),
    ]
    assert shares(calls, 0, 20) == {BEFORE: 1, "load": 5, "pass": 2, BETWEEN: 3, "view": 4, AFTER: 5}


def test_turns_rotate_and_a_slow_tool_gets_fewer():
    tools = [SimpleNamespace(name=name, is_slow=name == "c", is_peer=True) for name in "abc"]
    turns = "".join(tool.name if counts else tool.name.upper() for tool, counts in schedule(tools, Rounds(4, 2)))
    assert turns == "CAB" + "abc" + "ba" + "cab" + "ab"


def test_a_child_and_what_it_started_are_stopped_whatever_happens(tmp_path):
    with (
        pytest.raises(KeyboardInterrupt),
        running(["sh", "-c", "sleep 60 & echo $!; wait"], os.environ, tmp_path) as sh,
    ):
        family = [psutil.Process(sh.process.pid), psutil.Process(int(sh.line()))]
        raise KeyboardInterrupt
    wait_until_gone(family)


def test_a_child_that_dies_fails_with_its_last_words(tmp_path):
    command = [sys.executable, "-S", "-c", "raise SystemExit('no browser')"]
    with running(command, os.environ, tmp_path) as child, pytest.raises(Failed, match="no browser"):
        child.line()
