"""Batches, checkpoints, once keys and model calls."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, Float, ForeignKey, Integer, PrimaryKeyConstraint, String, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", Column("batch", String(64), index=True))
    op.add_column("runs", Column("row", Integer))
    op.add_column("runs", Column("job", String(64)))
    op.add_column("runs", Column("known", Integer))
    op.add_column("runs", Column("recipe", JSON))
    op.add_column("intents", Column("place", String(64)))
    op.add_column("intents", Column("mark", String(64)))
    op.add_column("intents", Column("once", String(64), index=True))
    op.add_column("intents", Column("settled_by", String(16)))
    op.create_table(
        "checkpoints",
        Column("id", Integer),
        Column("run", String(64), ForeignKey("runs.id", name="fk_checkpoints_run"), nullable=False, index=True),
        Column("intent", Integer),
        Column("state", JSON, nullable=False),
        PrimaryKeyConstraint("id", name="pk_checkpoints"),
    )
    op.create_table(
        "kept_values",
        Column("run", String(64), ForeignKey("runs.id", name="fk_kept_values_run")),
        Column("digest", String(64)),
        Column("value", JSON),
        PrimaryKeyConstraint("run", "digest", name="pk_kept_values"),
    )
    op.create_table(
        "model_calls",
        Column("id", Integer),
        Column("run", String(64), ForeignKey("runs.id", name="fk_model_calls_run"), nullable=False, index=True),
        Column("step", Integer, nullable=False),
        Column("prompt", Text, nullable=False),
        Column("prompt_version", Text, nullable=False),
        Column("model", Text, nullable=False),
        Column("input", Text, nullable=False),
        Column("output", Text, nullable=False),
        Column("input_tokens", Integer, nullable=False),
        Column("output_tokens", Integer, nullable=False),
        Column("cost", Float),
        Column("seconds", Float, nullable=False),
        Column("error", Text),
        Column("ended_at", DateTime(timezone=True), nullable=False),
        PrimaryKeyConstraint("id", name="pk_model_calls"),
    )
