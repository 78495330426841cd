"""The service: queued runs, published flows, workers, schedules, chains and the inbox."""

from typing import Any

from alembic import op
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    String,
    Text,
    column,
    func,
    table,
)

revision = "0003"
down_revision = "0002"

_MOMENT, _ID, _WORD = DateTime(timezone=True), String(64), String(16)


def upgrade() -> None:
    _widen_runs()
    _add_flows_and_submissions()
    _add_fleet()
    _add_schedules_and_chains()
    _add_inbox()


def _needed(name: str, kind: Any, *more: Any, index: bool = False) -> Column[Any]:
    return Column(name, kind, *more, nullable=False, index=index)


def _create(name: str, key: tuple[str, ...], *columns: Column[Any], **options: Any) -> None:
    op.create_table(name, *columns, PrimaryKeyConstraint(*key, name=f"pk_{name}"), **options)


def _widen_runs() -> None:
    op.add_column("runs", Column("reason", _WORD))
    op.add_column("runs", Column("changed_at", _MOMENT, index=True))
    op.add_column("runs", Column("turn", Integer))
    op.add_column("runs", Column("worker", _ID))
    op.add_column("runs", Column("version", Integer))
    op.add_column("runs", Column("schedule", Text))
    op.add_column("runs", Column("chain_run", _ID, index=True))
    for moment in ("queued_at", "cancelled_at", "pruned_at"):
        op.add_column("runs", Column(moment, _MOMENT))
    op.create_index("ix_runs_name", "runs", ["name", "started_at"])
    runs = table("runs", column("result", JSON), *map(column, ("reason", "changed_at", "started_at", "ended_at")))
    reason = runs.c.result["error"]["reason"].as_string()
    op.execute(runs.update().values(reason=reason, changed_at=func.coalesce(runs.c.ended_at, runs.c.started_at)))


def _add_flows_and_submissions() -> None:
    _create(
        "flow_versions",
        ("name", "version"),
        Column("name", Text),
        Column("version", Integer),
        _needed("digest", _ID),
        _needed("entry", Text),
        _needed("files", JSON),
        Column("description", Text),
        _needed("inputs", JSON),
        _needed("sealed", LargeBinary),
        _needed("published_at", _MOMENT),
    )
    _create("flow_files", ("digest",), Column("digest", _ID), _needed("content", LargeBinary))
    _create(
        "submissions",
        ("run",),
        Column("run", _ID, ForeignKey("runs.id", name="fk_submissions_run")),
        Column("key", _ID, index=True),
        _needed("fingerprint", _ID),
        _needed("terms", JSON),
        Column("sealed", LargeBinary),
        Column("sealed_rows", LargeBinary),
        _needed("admitted", Integer),
        _needed("retried", Integer),
        _needed("lost", Integer),
    )
    _create(
        "run_events",
        ("id",),
        Column("id", Integer),
        _needed("run", _ID, ForeignKey("runs.id", name="fk_run_events_run"), index=True),
        _needed("kind", _WORD),
        _needed("text", Text),
        _needed("at", _MOMENT),
    )


def _add_fleet() -> None:
    _create(
        "workers",
        ("id",),
        Column("id", _ID),
        _needed("host", Text),
        _needed("pid", Integer),
        _needed("slots", Integer),
        _needed("state", _WORD),
        Column("browser_megabytes", Integer),
        _needed("started_at", _MOMENT),
        _needed("seen_at", _MOMENT),
        _needed("expires_at", _MOMENT),
    )
    _create(
        "site_limits",
        ("host",),
        Column("host", Text),
        Column("concurrency", Integer),
        Column("rate", Text),
        Column("next_open", _MOMENT),
        Column("next_send", _MOMENT),
    )
    _create("service_facts", ("name",), Column("name", Text), Column("value", JSON))


def _add_schedules_and_chains() -> None:
    _create(
        "schedules",
        ("name",),
        Column("name", Text),
        _needed("definition", JSON),
        _needed("sealed", LargeBinary),
        _needed("paused", Boolean),
        _needed("done_until", _MOMENT),
        Column("last_run", _ID),
        _needed("skipped", Integer),
        Column("note", Text),
    )
    _create("chains", ("name",), Column("name", Text), _needed("definition", JSON))
    _create(
        "chain_runs",
        ("id",),
        Column("id", _ID),
        _needed("chain", Text, index=True),
        _needed("definition", JSON),
        Column("key", _ID, index=True),
        _needed("fingerprint", _ID),
        Column("sealed", LargeBinary),
        Column("schedule", Text),
        _needed("runs", JSON),
        Column("error", Text),
        _needed("started_at", _MOMENT, index=True),
    )


def _add_inbox() -> None:
    _create(
        "inbox",
        ("id",),
        Column("id", Integer),
        _needed("run", _ID, ForeignKey("runs.id", name="fk_inbox_run"), index=True),
        Column("row", Integer),
        _needed("kind", _WORD),
        _needed("text", Text),
        Column("screenshot", Text),
        _needed("state", _WORD, index=True),
        _needed("is_live", Boolean),
        Column("sealed", LargeBinary),
        _needed("asked_at", _MOMENT),
        sqlite_autoincrement=True,
    )
    _create(
        "screens",
        ("item",),
        Column("item", Integer, ForeignKey("inbox.id", name="fk_screens_item"), autoincrement=False),
        _needed("number", Integer),
        Column("sealed", LargeBinary),
        Column("watched_at", _MOMENT),
    )
    _create(
        "gestures",
        ("id",),
        Column("id", Integer),
        _needed("item", Integer, ForeignKey("inbox.id", name="fk_gestures_item"), index=True),
        _needed("sealed", LargeBinary),
    )
