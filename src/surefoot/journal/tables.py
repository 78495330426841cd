"""The journal's tables. Changing one takes a migration and a new `REVISION`."""

from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Integer, MetaData, String, Table, Text

REVISION = "0001"
RUNNING = "running"

# Named constraints are the only ones that a later migration can change on every database.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

runs = Table(
    "runs",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("name", Text),
    Column("source", Text),
    Column("inputs", JSON, nullable=False),
    Column("again", Boolean, nullable=False),
    Column("status", String(16), nullable=False, index=True),
    Column("result", JSON(none_as_null=True)),
    Column("started_at", DateTime(timezone=True), nullable=False, index=True),
    Column("ended_at", DateTime(timezone=True)),
)

steps = Table(
    "steps",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run", String(64), ForeignKey("runs.id"), nullable=False, index=True),
    Column("number", Integer, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("result", JSON, nullable=False),
    Column("view", Text),
    Column("screenshot", Text),  # relative to the run's folder, so that the home can move
    Column("ended_at", DateTime(timezone=True), nullable=False),
)

intents = Table(
    "intents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run", String(64), ForeignKey("runs.id"), nullable=False, index=True),
    Column("job", String(64), index=True),  # what makes two runs the same; none for an anonymous session
    Column("number", Integer, nullable=False),
    Column("step", Text, nullable=False),
    Column("outcome", String(16)),  # none while in doubt
    Column("cleared_by", String(64)),  # the run that was told to send it again, and ended ok
    Column("recorded_at", DateTime(timezone=True), nullable=False),
    Column("settled_at", DateTime(timezone=True)),
    sqlite_autoincrement=True,  # the rerun rule needs ids that only ever grow
)
