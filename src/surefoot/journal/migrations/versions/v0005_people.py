"""Named tokens, who did what, messages that can be translated, and step numbers that outlast a resume."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, Integer, PrimaryKeyConstraint, String, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "tokens",
        Column("digest", String(64), nullable=False),
        Column("name", Text, nullable=False),
        Column("role", String(16), nullable=False),
        Column("created_at", DateTime(timezone=True), nullable=False),
        Column("revoked_at", DateTime(timezone=True)),
        PrimaryKeyConstraint("digest", name="pk_tokens"),
    )
    op.create_table(
        "audit_log",
        Column("id", Integer, nullable=False),
        Column("actor", Text, nullable=False),
        Column("action", Text, nullable=False),
        Column("target", JSON, nullable=False),
        Column("at", DateTime(timezone=True), nullable=False),
        PrimaryKeyConstraint("id", name="pk_audit_log"),
    )
    op.add_column("run_events", Column("actor", Text))
    op.add_column("run_events", Column("message", JSON))
    op.add_column("inbox", Column("message", JSON))
    op.add_column("inbox", Column("expires_at", DateTime(timezone=True)))
    op.add_column("schedules", Column("note_message", JSON))
    op.add_column("steps", Column("place", String(64)))
    op.add_column("steps", Column("position", Integer))
