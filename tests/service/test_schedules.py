"""What a firing does. That DBOS fires is in test_worker.py."""

import itertools
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from surefoot.journal.service_tables import schedules as stored
from surefoot.service.errors import Conflict
from surefoot.service.requests import Chain, ChainLink, ScheduleRequest
from surefoot.service.scheduling.cron import Cron, time_zone
from surefoot.text.messages import message_of, reading_in
from surefoot.vocabulary.errors import Invalid

FLOW = "inputs: {day: {}, pin: {secret: true}}\nsteps: [{open: $SITE/}]"


def times(cron, zone, start, count):
    found = itertools.islice(Cron(cron, zone).after(datetime.fromisoformat(start)), count)
    return [f"{time.astimezone(UTC):%d %H:%M}" for time in found]


def test_a_time_of_day_comes_once_a_day_in_its_zone_when_the_clocks_change():
    assert times("0 8 * * 1-5", "Asia/Shanghai", "2027-01-01T01:00Z", 2) == ["04 00:00", "05 00:00"]
    assert times("30 2 * * *", "Europe/Berlin", "2027-03-27T00:00Z", 3) == ["27 01:30", "28 01:00", "29 00:30"]
    assert times("30 2 * * *", "Europe/Berlin", "2027-10-30T00:00Z", 3) == ["30 00:30", "31 00:30", "01 01:30"]
    assert times("30 * * * *", "Europe/Berlin", "2027-10-31T00:00Z", 3) == ["31 00:30", "31 01:30", "31 02:30"]
    daily = Cron("30 2 * * *", "Europe/Berlin")
    for now, latest in [
        ("2027-10-31T00:30Z", "2027-10-31T00:30Z"),
        ("2027-10-31T01:30:01Z", "2027-10-31T00:30Z"),
        ("2027-03-28T01:00:01Z", "2027-03-28T01:00Z"),
    ]:
        assert daily.latest(datetime.fromisoformat(now)) == datetime.fromisoformat(latest)


def test_a_wrong_cron_or_zone_is_refused():
    for cron in ("every day", "61 * * * *", "0 0 30 2 *", "R * * * *", ""):
        with pytest.raises(Invalid, match="not a cron expression"):
            Cron(cron, "UTC")
    with pytest.raises(Invalid, match='did you mean "Asia/Shanghai"'):
        Cron("* * * * *", "Asia/Shangai")


def test_missed_times_give_no_run_or_one_and_no_time_runs_twice_or_overlaps(anywhere):
    service, schedules, now = anywhere.service, anywhere.service.schedules, datetime.now(UTC)
    cron = f"{now.minute} {(now.hour + 12) % 24} * * *"
    due = next(Cron(cron, "UTC").after(now))
    flow = anywhere.publish(FLOW, "Daily")
    service.chains.put(Chain(name="Chain", links=[ChainLink(name="a", flow=flow, inputs={"day": "1"})]))
    schedules.put(ScheduleRequest(name="skip", cron=cron, flow=flow, inputs={"day": "1"}))
    schedules.put(ScheduleRequest(name="once", cron=cron, chain="Chain", missed="run_once"))
    with service.database.writing() as connection:
        connection.execute(update(stored).values(done_until=now - timedelta(days=5)))

    def tick(moment):
        for name in ("skip", "once", "skip", "once"):
            schedules.tick(name, moment)
        return service.health().queued, schedules.get("skip").skipped, schedules.get("once").skipped

    assert tick(now) == (1, 1, 0)
    assert "no worker was running" in schedules.get("skip").note
    assert tick(due) == (2, 1, 1)
    assert ("is still queued" in schedules.get("once").note, schedules.get("skip").note) == (True, None)
    service.runs.cancel(schedules.get("skip").last_run)
    schedules.pause("skip")
    assert tick(due + timedelta(days=1)) == (1, 1, 2)
    with pytest.raises(Conflict, match='"once" runs this chain'):
        service.chains.delete("Chain")


def test_a_schedule_is_listed_without_its_secrets_and_keeps_them_when_it_is_put_back(idle):
    schedules, address = idle.service.schedules, "json://user:word-31@127.0.0.1:9/hook"
    terms = {"inputs": {"day": "1", "pin": "pin-88"}, "notify": [address]}
    listed = schedules.put(ScheduleRequest(name="s", cron="0 8 * * *", flow=idle.publish(FLOW, "Daily"), **terms))
    assert (listed.inputs, listed.notify) == ({"day": "1", "pin": "***"}, ("json://***1",))
    schedules.put(
        ScheduleRequest(**listed.model_dump(include=set(ScheduleRequest.model_fields)) | {"cron": "0 9 * * *"})
    )
    kept = schedules.stored_request("s")
    assert (kept.cron, kept.inputs, kept.notify) == ("0 9 * * *", terms["inputs"], (address,))
    everything = b"".join(file.read_bytes() for file in idle.service.database.home.glob("journal*"))
    assert (b"0 9 * * *" in everything, b"pin-88" in everything, b"word-31" in everything) == (True, False, False)


@pytest.mark.parametrize(
    ("written", "meant"),
    {
        **dict.fromkeys(("GMT+8", "utc+08:00", "+0800", "北京时间", "Asia/Beijing", "shanghai", "Asia/Shanghia"), "Asia/Shanghai"),
        **{"GMT-5": "Etc/GMT+5", "UTC+3": "Etc/GMT-3", "UTC+5:30": "Asia/Kolkata"},
        **dict.fromkeys(("GMT+25", "GMT+3:15", "CST"), None),
    }.items(),
)  # fmt: skip
def test_a_wrong_time_zone_suggests_only_one_that_keeps_the_time(written, meant):
    with pytest.raises(Invalid) as refused:
        time_zone(written)
    assert message_of(refused.value).values.get("meant") == meant


def test_a_skipped_time_is_noted_in_the_schedules_zone_and_the_readers_language(idle):
    schedules, flow = idle.service.schedules, idle.publish("steps: [back]", "Idle")
    schedules.put(ScheduleRequest(name="s", cron="0 7 1 1 *", timezone="Asia/Shanghai", flow=flow))
    schedules.tick("s", datetime(2099, 6, 1, tzinfo=UTC))
    assert schedules.get("s").note == "2099-01-01 07:00:00 Asia/Shanghai was skipped: no worker was running then"
    with reading_in("zh"):
        assert schedules.get("s").note == "已跳过 2099-01-01 07:00:00 Asia/Shanghai 的执行：当时没有在线的执行节点"
