import subprocess
import sys
from contextlib import ExitStack

import pytest

from surefoot.journal.record import AlreadySent
from surefoot.vocabulary.results import RunResult

SENDER = """
import sys
from pathlib import Path
from surefoot.journal.journal import Journal
from surefoot.journal.record import AlreadySent
from surefoot.vocabulary.secrets import Secrets

print("loaded", flush=True)
input()
record = Journal(Path(sys.argv[1])).begin(name="Pay", inputs={"invoice": "7"}, secrets=Secrets())
print(record.id, flush=True)
input()
try:
    record.record_intent(3, 'click "Pay"')
    print("sent", flush=True)
except AlreadySent:
    print("held back", flush=True)
input()
"""


@pytest.fixture
def start_sender(place):
    with ExitStack() as stack:

        def start():
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", SENDER, place], text=True, **pipes))
            stack.callback(process.kill)
            assert process.stdout.readline() == "loaded\n"
            return process

        yield start


def advance(*senders):
    for sender in senders:
        print(file=sender.stdin, flush=True)
    return [sender.stdout.readline().strip() for sender in senders]


def end(record, status):
    record.finish(RunResult(status=status, run=record.id))
    return record


def send(record, outcome, status):
    intent = record.record_intent(3, 'click "Pay"')
    if outcome:
        record.settle_intent(intent, outcome)
    return end(record, status)


def verdict(record):
    try:
        record.check_not_sent()
    except AlreadySent as refusal:
        return refusal.status
    return "free"


@pytest.mark.parametrize(
    ("outcome", "status", "rerun"),
    [
        ("confirmed", "ok", "free"),
        ("confirmed", "failed", "failed"),
        ("refused", "failed", "free"),
        ("not_sent", "failed", "free"),
        (None, "unknown", "unknown"),
        (None, "ok", "unknown"),
    ],
)
def test_a_rerun_depends_on_what_became_of_the_step_and_the_run(begin, outcome, status, rerun):
    send(begin(), outcome, status)
    assert verdict(begin()) == rerun


def test_a_blocked_rerun_does_not_take_the_place_of_the_run_that_sent(begin):
    first = send(begin(), None, "unknown")
    end(begin(), "unknown")
    with pytest.raises(AlreadySent, match=f"{first.id}.*step 3.*--again") as refusal:
        begin().check_not_sent()
    assert refusal.value.failure.reason == "blocked"


def test_a_run_with_again_that_ends_ok_clears_the_way(begin):
    send(begin(), None, "unknown")
    send(begin(again=True), "confirmed", "ok")
    assert verdict(begin()) == "free"


def test_a_run_with_again_that_fails_before_sending_clears_nothing(begin):
    send(begin(), None, "unknown")
    end(begin(again=True), "failed")
    assert verdict(begin()) == "unknown"


def test_a_step_in_doubt_outweighs_a_later_one_that_went_through(begin):
    send(begin(), None, "unknown")
    send(begin(again=True), "confirmed", "failed")
    assert verdict(begin()) == "unknown"


def test_only_the_same_name_and_inputs_are_held_back_in_whatever_order(begin):
    send(begin(inputs={"a": "1", "b": "2"}), None, "unknown")
    assert verdict(begin(inputs={"b": "2", "a": "1"}, secrets=["changed"])) == "unknown"
    assert verdict(begin(inputs={"a": "1", "b": "3"})) == "free"
    assert verdict(begin(name="Refund", inputs={"a": "1", "b": "2"})) == "free"


def test_anonymous_sessions_do_not_hold_each_other_back(begin):
    send(begin(name=None), None, "unknown")
    assert verdict(begin(name=None)) == "free"


def test_a_run_may_send_several_steps_of_its_own(begin):
    record = begin()
    assert record.record_intent(1, "click A") < record.record_intent(2, "click B")


@pytest.mark.parametrize("again", [False, True])
def test_of_two_overlapping_runs_only_one_sends_even_if_it_has_ended_ok(begin, again):
    quick, slow = begin(again=again), begin(again=again)
    send(quick, "confirmed", "ok")
    with pytest.raises(AlreadySent, match="after this run began"):
        slow.record_intent(3, 'click "Pay"')


def test_again_does_not_override_a_run_that_is_still_going(begin):
    begin().record_intent(3, 'click "Pay"')
    with pytest.raises(AlreadySent, match="still going"):
        begin(again=True).check_not_sent()


def test_processes_that_create_the_journal_at_once_all_begin_and_only_one_sends(start_sender):
    senders = [start_sender() for _ in range(4)]
    assert len(set(advance(*senders)) - {""}) == 4
    assert sorted(advance(*senders)) == ["held back"] * 3 + ["sent"]


@pytest.mark.parametrize(("sends", "status", "rerun"), [(True, "unknown", "unknown"), (False, "failed", "free")])
def test_a_killed_run_stops_showing_as_running(start_sender, journal, begin, sends, status, rerun):
    sender = start_sender()
    [run] = advance(sender)
    if sends:
        assert advance(sender) == ["sent"]
    assert journal.details(run).status == "running"
    sender.kill()
    sender.wait()
    assert (verdict(begin()), verdict(begin(again=True))) == (rerun, "free")
    assert (journal.details(run).status, journal.details(run).error.reason) == (status, "interrupted")
