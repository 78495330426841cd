"""The first released format."""

from typing import Any

from alembic import op
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    String,
    Text,
)

revision = "0003"
down_revision = None

_TIME, _ID, _WORD = DateTime(timezone=True), String(64), String(16)


def upgrade() -> None:
    _add_runs()
    _add_flows_and_submissions()
    _add_fleet()
    _add_schedules_and_chains()
    _add_inbox()


def _required(name: str, kind: Any, *more: Any, index: bool = False) -> Column[Any]:
    return Column(name, kind, *more, nullable=False, index=index)


def _create(name: str, key: tuple[str, ...], *columns: Column[Any], **options: Any) -> None:
    op.create_table(name, *columns, PrimaryKeyConstraint(*key, name=f"pk_{name}"), **options)


def _create_for_run(name: str, *columns: Column[Any], **options: Any) -> None:
    run = _required("run", _ID, ForeignKey("runs.id", name=f"fk_{name}_run"), index=True)
    _create(name, ("id",), Column("id", Integer), run, *columns, **options)


def _add_runs() -> None:
    _create(
        "runs",
        ("id",),
        Column("id", _ID),
        Column("name", Text),
        Column("source", Text),
        _required("inputs", JSON),
        _required("again", Boolean),
        _required("status", _WORD, index=True),
        Column("result", JSON),
        _required("started_at", _TIME, index=True),
        Column("ended_at", _TIME),
        Column("batch", _ID, index=True),
        Column("row", Integer),
        Column("job", _ID),
        Column("known", Integer),
        Column("recipe", JSON),
        Column("reason", _WORD),
        Column("changed_at", _TIME, index=True),
        Column("turn", Integer),
        Column("worker", _ID),
        Column("version", Integer),
        Column("schedule", Text),
        Column("chain_run", _ID, index=True),
        *(Column(name, _TIME) for name in ("queued_at", "cancelled_at", "pruned_at")),
    )
    op.create_index("ix_runs_name", "runs", ["name", "started_at"])
    _create_for_run(
        "steps",
        _required("number", Integer),
        _required("arguments", JSON),
        _required("result", JSON),
        Column("view", Text),
        Column("screenshot", Text),
        _required("ended_at", _TIME),
    )
    _create_for_run(
        "intents",
        Column("job", _ID, index=True),
        _required("number", Integer),
        _required("step", Text),
        Column("outcome", _WORD),
        Column("cleared_by", _ID),
        _required("recorded_at", _TIME),
        Column("settled_at", _TIME),
        Column("place", _ID),
        Column("mark", _ID),
        Column("once", _ID, index=True),
        Column("settled_by", _WORD),
        sqlite_autoincrement=True,
    )
    _create_for_run("checkpoints", Column("intent", Integer), _required("state", JSON))
    _create(
        "kept_values",
        ("run", "digest"),
        Column("run", _ID, ForeignKey("runs.id", name="fk_kept_values_run")),
        Column("digest", _ID),
        Column("value", JSON),
    )
    _create_for_run(
        "model_calls",
        _required("step", Integer),
        *(_required(name, Text) for name in ("prompt", "prompt_version", "model", "input", "output")),
        _required("input_tokens", Integer),
        _required("output_tokens", Integer),
        Column("cost", Float),
        _required("seconds", Float),
        Column("error", Text),
        _required("ended_at", _TIME),
    )


def _add_flows_and_submissions() -> None:
    _create(
        "flow_versions",
        ("name", "version"),
        Column("name", Text),
        Column("version", Integer),
        _required("digest", _ID),
        _required("entry", Text),
        _required("files", JSON),
        Column("description", Text),
        _required("inputs", JSON),
        _required("sealed", LargeBinary),
        _required("published_at", _TIME),
    )
    _create("flow_files", ("digest",), Column("digest", _ID), _required("content", LargeBinary))
    _create(
        "submissions",
        ("run",),
        Column("run", _ID, ForeignKey("runs.id", name="fk_submissions_run")),
        Column("key", _ID, index=True),
        _required("fingerprint", _ID),
        _required("terms", JSON),
        Column("sealed", LargeBinary),
        Column("sealed_rows", LargeBinary),
        _required("admitted", Integer),
        _required("retried", Integer),
        _required("lost", Integer),
    )
    _create_for_run(
        "run_events",
        _required("kind", _WORD),
        _required("text", Text),
        _required("at", _TIME),
    )


def _add_fleet() -> None:
    _create(
        "workers",
        ("id",),
        Column("id", _ID),
        _required("host", Text),
        _required("pid", Integer),
        _required("slots", Integer),
        _required("state", _WORD),
        Column("browser_megabytes", Integer),
        _required("started_at", _TIME),
        _required("seen_at", _TIME),
        _required("expires_at", _TIME),
    )
    _create(
        "site_limits",
        ("host",),
        Column("host", Text),
        Column("concurrency", Integer),
        Column("rate", Text),
        Column("next_open", _TIME),
        Column("next_send", _TIME),
    )
    _create("service_facts", ("name",), Column("name", Text), Column("value", JSON))


def _add_schedules_and_chains() -> None:
    _create(
        "schedules",
        ("name",),
        Column("name", Text),
        _required("definition", JSON),
        _required("sealed", LargeBinary),
        _required("paused", Boolean),
        _required("done_until", _TIME),
        Column("last_run", _ID),
        _required("skipped", Integer),
        Column("note", Text),
    )
    _create("chains", ("name",), Column("name", Text), _required("definition", JSON))
    _create(
        "chain_runs",
        ("id",),
        Column("id", _ID),
        _required("chain", Text, index=True),
        _required("definition", JSON),
        Column("key", _ID, index=True),
        _required("fingerprint", _ID),
        Column("sealed", LargeBinary),
        Column("schedule", Text),
        _required("runs", JSON),
        Column("error", Text),
        _required("started_at", _TIME, index=True),
    )


def _add_inbox() -> None:
    _create_for_run(
        "inbox",
        Column("row", Integer),
        _required("kind", _WORD),
        _required("text", Text),
        Column("screenshot", Text),
        _required("state", _WORD, index=True),
        _required("is_live", Boolean),
        Column("sealed", LargeBinary),
        _required("asked_at", _TIME),
        sqlite_autoincrement=True,
    )
    _create(
        "screens",
        ("item",),
        Column("item", Integer, ForeignKey("inbox.id", name="fk_screens_item"), autoincrement=False),
        _required("number", Integer),
        Column("sealed", LargeBinary),
        Column("watched_at", _TIME),
    )
    _create(
        "gestures",
        ("id",),
        Column("id", Integer),
        _required("item", Integer, ForeignKey("inbox.id", name="fk_gestures_item"), index=True),
        _required("sealed", LargeBinary),
    )
