"""Tokens and who did what, translated messages, uploads, names and versions, and places at limited sites."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, Integer, LargeBinary, PrimaryKeyConstraint, String, Text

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
    op.add_column("flow_versions", Column("published_by", Text))
    op.create_table(
        "published_names",
        Column("kind", String(16), nullable=False),
        Column("id", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("is_retired", Boolean, nullable=False),
        PrimaryKeyConstraint("kind", "id", name="pk_published_names"),
    )
    op.create_table(
        "uploads",
        Column("id", String(64), nullable=False),
        Column("sealed", LargeBinary, nullable=False),
        Column("used_at", DateTime(timezone=True), nullable=False),
        PrimaryKeyConstraint("id", name="pk_uploads"),
    )
    op.create_table(
        "chain_versions",
        Column("name", Text, nullable=False),
        Column("version", Integer, nullable=False),
        Column("definition", JSON, nullable=False),
        Column("saved_at", DateTime(timezone=True)),
        Column("saved_by", Text),
        PrimaryKeyConstraint("name", "version", name="pk_chain_versions"),
    )
    op.execute("INSERT INTO chain_versions (name, version, definition) SELECT name, 1, definition FROM chains")
    op.create_table(
        "site_places",
        Column("id", Integer, nullable=False),
        Column("host", Text, nullable=False),
        Column("run", String(64), nullable=False),
        Column("turn", Integer, nullable=False),
        Column("is_held", Boolean, nullable=False),
        PrimaryKeyConstraint("id", name="pk_site_places"),
    )
    op.add_column("workers", Column("problem", Text))
