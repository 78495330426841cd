"""The journal's tables. Changing one takes a migration and a new `REVISION`."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
)

REVISION = "0005"
QUEUED, RUNNING = "queued", "running"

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
    Column("batch", String(64), index=True),  # for one row of a batch, the batch's run
    Column("row", Integer),
    Column("job", String(64), index=True),  # what makes two runs the same; none for an anonymous session
    Column("known", Integer),  # the latest intent when it, or its batch, first began
    Column("recipe", JSON(none_as_null=True)),  # what it takes to resume
    Column("reason", String(16)),  # that of its result, for searching
    Column("changed_at", DateTime(timezone=True), index=True),  # its status, steps or inbox; by the database's clock
    Column("turn", Integer),  # for a run of the service, how often it was queued; only the latest attempt may write
    Column("worker", String(64)),
    Column("version", Integer),  # of the published flow
    Column("schedule", Text),
    Column("chain_run", String(64), index=True),
    Column("queued_at", DateTime(timezone=True)),
    Column("cancelled_at", DateTime(timezone=True)),
    Column("pruned_at", DateTime(timezone=True)),  # all is gone but what its once keys need
    Column("closed_at", DateTime(timezone=True)),  # a person gave it up, so it cannot be resumed
    Column("secret_cells", String(64)),  # for a row, a keyed digest of its secret columns
    Index("ix_runs_name", "name", "started_at"),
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
    Column("place", String(64)),  # which step of the flow, in which pass; none for a login's, a verify's and the like
    Column("position", Integer),  # after a resume, the number that it has without one; 0 if it only leads back there
)

intents = Table(
    "intents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run", String(64), ForeignKey("runs.id"), nullable=False, index=True),
    Column("job", String(64), index=True),  # none if it does not hold other runs back
    Column("number", Integer, nullable=False),
    Column("step", Text, nullable=False),
    Column("outcome", String(16)),  # none while in doubt
    Column("cleared_by", String(64)),  # the run that was told to send it again and ended ok, or its own if closed
    Column("recorded_at", DateTime(timezone=True), nullable=False),
    Column("settled_at", DateTime(timezone=True)),
    Column("place", String(64)),  # which step of the flow
    Column("mark", String(64)),  # which sending of that step
    Column("once", String(64), index=True),
    Column("settled_by", String(16)),  # verify or person; none for the step itself
    Column("once_text", Text),  # the key itself, masked; none before format 0004
    Column("item", Text),  # for a write with no key, its loop's item, masked
    Column("site", Text),  # where the key holds; none for everywhere
    Column("freed_at", DateTime(timezone=True)),  # since then the key can be used again
    Index("ix_intents_mark", "run", "mark"),
    Index("ix_intents_place", "run", "place"),
    sqlite_autoincrement=True,  # the rerun rule needs ids that only ever grow
)

checkpoints = Table(
    "checkpoints",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run", String(64), ForeignKey("runs.id"), nullable=False, index=True),
    Column("intent", Integer),  # if it was written with one, it stands only while that may have been sent
    Column("state", JSON, nullable=False),
    Column("unit", String(64)),  # the pass of a loop that it is in; none outside loops
    Index("ix_checkpoints_unit", "run", "unit"),
)

# Apart from the checkpoints that name them, so that a large table is written only once. Also the progress of loops.
kept_values = Table(
    "kept_values",
    metadata,
    Column("run", String(64), ForeignKey("runs.id"), primary_key=True),
    Column("digest", String(64), primary_key=True),
    Column("value", JSON),
)

model_calls = Table(
    "model_calls",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run", String(64), ForeignKey("runs.id"), nullable=False, index=True),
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
)


def is_run_or_its_row(run: str) -> ColumnElement[bool]:
    return (runs.c.id == run) | (runs.c.batch == run)
