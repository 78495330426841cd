"""Uploads, new names for flows and chains, versions of chains, and who published what."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, Integer, LargeBinary, PrimaryKeyConstraint, String, Text

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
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
