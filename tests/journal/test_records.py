import sqlite3
from contextlib import closing

import pytest

from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, RunResult, StepResult
from surefoot.vocabulary.steps import parse_step

READ = parse_step({"read": "Total"})


def ok(number, **fields):
    return StepResult(status="ok", number=number, step="a step", **fields)


def finish(record, **fields):
    record.finish(RunResult(**{"status": "ok", "run": record.id} | fields))


def test_every_step_is_there_in_order_once_the_run_has_finished(journal, begin):
    record = begin()
    for number in range(1, 501):
        record.add_step(READ, ok(number))
    finish(record)
    assert [step.result.number for step in journal.details(record.id).steps] == list(range(1, 501))


def test_a_run_comes_back_as_it_was_written(journal, begin):
    record = begin(source="pay.yaml")
    result = ok(1, output=[{"金额": "¥7"}], downloads=[record.folder / "a.csv"], seconds=0.5)
    record.add_step(READ, result, view="the page", screenshot=record.folder / "1.png")
    finish(record, outputs={"total": "7"}, notes=["a note"])
    run = journal.details("last")
    assert (run.name, run.source, run.inputs, run.outputs) == ("Pay", "pay.yaml", {"invoice": "7"}, {"total": "7"})
    [step] = run.steps
    assert (step.arguments, step.result, step.view) == ({"read": {"name": "Total"}}, result, "the page")
    assert step.screenshot == record.folder / "1.png"
    assert run.started_at <= step.ended_at <= run.ended_at


def test_adding_a_step_does_not_wait_for_another_writer(journal, begin, place):
    record = begin()
    with closing(sqlite3.connect(place / "journal.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        record.add_step(READ, ok(1))
    finish(record)
    assert len(journal.details(record.id).steps) == 1


def test_only_the_first_finish_counts(journal, begin):
    record = begin()
    finish(record)
    finish(record, status="failed")
    assert journal.details(record.id).status == "ok"


@pytest.mark.parametrize("known_from_the_start", [True, False])
def test_a_secret_is_nowhere_in_the_files_even_if_it_was_learnt_late(journal, begin, place, known_from_the_start):
    record = begin(inputs={"note": "is hunter2"}, secrets=["hunter2"] if known_from_the_start else [])
    step = parse_step({"fill": "Password", "value": "hunter2"})
    record.add_step(step, ok(1, url="http://site/?p=hunter2", output=["hunter2"]), view="Hello HUNTER2")
    record.record_intent(2, 'click "hunter2"')
    record.secrets.add("hunter2")
    finish(record, outputs={"echo": "hunter2"}, error=Failure(reason="rejected", message="not hunter2"))
    assert journal.details(record.id).steps[0].view == "Hello ***"
    journal.close()
    assert not [file for file in place.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes().lower()]


def test_text_that_is_not_valid_unicode_is_stored(journal, begin):
    record = begin(name="caf\udce9", inputs={"a": "\udce9"})
    record.add_step(READ, ok(1, output=[{"\ud83d": "\0"}]), view="half \ud83d\0")
    finish(record)
    assert journal.details(record.id).steps[0].view == "half ??"


def test_runs_are_listed_newest_first_and_found_by_a_part_of_their_id(journal, begin):
    first, second, third = begin(), begin(), begin()
    assert [run.run for run in journal.recent(2)] == [third.id, second.id]
    assert journal.details(first.id[-8:]).run == first.id
    with pytest.raises(Invalid, match="several runs"):
        journal.details("-")
    with pytest.raises(Invalid, match='no run "%"'):
        journal.details("%")
