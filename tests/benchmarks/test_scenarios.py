"""The scenarios still run, their chaos is the seed's, and their judge can fail."""

import json
import random
from unittest import mock

import pytest

from benchmarks.scenarios.arena import Arena
from benchmarks.scenarios.chaos import Chaos
from benchmarks.scenarios.contenders import Flows
from benchmarks.scenarios.jobs import SCENARIOS
from benchmarks.scenarios.judge import Claim, judge
from benchmarks.scenarios.office.records import Deed, Records
from surefoot.flows.flow import load_flow

pytestmark = pytest.mark.slow


def truth_of(name):
    return SCENARIOS[name].draw(Records(7), random.Random(7))[1]


@pytest.mark.parametrize(
    ("spoil", "wrong"),
    [
        (lambda deeds: deeds[1:], 0),
        (lambda deeds: [*deeds, deeds[0]], 1),
        (lambda deeds: [Deed("shipment", ("A99", *deeds[0].values[1:])), *deeds[1:]], 1),
        (lambda deeds: [*deeds, Deed("paid upgrade")], 1),
    ],
    ids=["left out", "twice", "another row", "decoy"],
)
def test_the_judge_denies_an_ok_that_the_records_do(spoil, wrong):
    truth = truth_of("transfer")
    assert judge(truth, list(truth.deeds), Claim(True)).is_success
    assert not judge(truth, list(truth.deeds), Claim(False)).is_success
    verdict = judge(truth, spoil(list(truth.deeds)), Claim(True))
    assert (verdict.is_success, verdict.is_false_ok, len(verdict.wrong)) == (False, True, wrong)


def test_the_judge_reads_the_file(tmp_path):
    export, query, file = truth_of("export"), truth_of("query"), tmp_path / "file"
    assert judge(query, [], Claim(True, file=file)).is_false_ok
    for answer, is_right in ((query.answer, True), (query.answer | {"In stock": "0"}, False)):
        file.write_text(json.dumps(answer))
        assert judge(query, [], Claim(True, file=file)).is_success == is_right
    for rows, is_right in ((export.table, True), (export.table[:-1], False)):
        file.write_text("\n".join(map(",".join, rows)), encoding="utf-8")
        assert judge(export, list(export.deeds), Claim(True, file=file)).is_success == is_right


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_flow_is_valid_and_its_chaos_follows_from_the_seed(name, request):
    assert load_flow(request.config.rootpath / f"benchmarks/scenarios/flows/{name}.yaml").sites
    plans = [[str(Chaos(seed, SCENARIOS[name].course)) for seed in range(20)] for _ in range(2)]
    assert plans[0] == plans[1] and len(set(plans[0])) > 5
    assert all("expiry at" in plan and "500" in plan for plan in plans[0])


def test_a_flow_gets_through_a_500_and_an_expiry_to_the_right_file(warm_browser, tmp_path):
    arena, flows = Arena(tmp_path, "none", "http://127.0.0.1"), Flows(warm_browser.chromium)
    # A relabel would need a calm run first.
    with mock.patch.object(Chaos, "relabelled", lambda _, html: html):
        trial = warm_browser.loop.finish(arena.run(SCENARIOS["export"], flows, seed=1))
    assert trial.verdict.is_success, str(trial.verdict)
    assert {"500", "expiry"} <= trial.chaos.struck
