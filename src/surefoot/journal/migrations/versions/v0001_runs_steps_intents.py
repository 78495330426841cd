"""Runs, steps and intents."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Integer, PrimaryKeyConstraint, String, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        Column("id", String(64)),
        Column("name", Text),
        Column("source", Text),
        Column("inputs", JSON, nullable=False),
        Column("again", Boolean, nullable=False),
        Column("status", String(16), nullable=False, index=True),
        Column("result", JSON),
        Column("started_at", DateTime(timezone=True), nullable=False, index=True),
        Column("ended_at", DateTime(timezone=True)),
        PrimaryKeyConstraint("id", name="pk_runs"),
    )
    op.create_table(
        "steps",
        Column("id", Integer),
        Column("run", String(64), ForeignKey("runs.id", name="fk_steps_run"), nullable=False, index=True),
        Column("number", Integer, nullable=False),
        Column("arguments", JSON, nullable=False),
        Column("result", JSON, nullable=False),
        Column("view", Text),
        Column("screenshot", Text),
        Column("ended_at", DateTime(timezone=True), nullable=False),
        PrimaryKeyConstraint("id", name="pk_steps"),
    )
    op.create_table(
        "intents",
        Column("id", Integer),
        Column("run", String(64), ForeignKey("runs.id", name="fk_intents_run"), nullable=False, index=True),
        Column("job", String(64), index=True),
        Column("number", Integer, nullable=False),
        Column("step", Text, nullable=False),
        Column("outcome", String(16)),
        Column("cleared_by", String(64)),
        Column("recorded_at", DateTime(timezone=True), nullable=False),
        Column("settled_at", DateTime(timezone=True)),
        PrimaryKeyConstraint("id", name="pk_intents"),
        sqlite_autoincrement=True,
    )
