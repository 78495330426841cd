"""Closed runs, `once` keys by site, and a checkpoint for each pass of a loop."""

from alembic import op
from sqlalchemy import Column, DateTime, String, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("runs", Column("closed_at", DateTime(timezone=True)))
    op.add_column("runs", Column("secret_cells", String(64)))
    op.add_column("intents", Column("once_text", Text))
    op.add_column("intents", Column("item", Text))
    op.add_column("intents", Column("site", Text))
    op.add_column("intents", Column("freed_at", DateTime(timezone=True)))
    op.add_column("checkpoints", Column("unit", String(64)))
    op.create_index("ix_runs_job", "runs", ["job"])
    op.create_index("ix_intents_mark", "intents", ["run", "mark"])
    op.create_index("ix_intents_place", "intents", ["run", "place"])
    op.create_index("ix_checkpoints_unit", "checkpoints", ["run", "unit"])
    # A write with a key no longer holds other runs back.
    op.execute("UPDATE intents SET job = NULL WHERE once IS NOT NULL")
