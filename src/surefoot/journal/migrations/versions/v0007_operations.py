"""The places that runs have at limited sites, and why a worker takes no runs."""

from alembic import op
from sqlalchemy import Boolean, Column, Integer, PrimaryKeyConstraint, String, Text

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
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
