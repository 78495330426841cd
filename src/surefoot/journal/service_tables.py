"""The tables that only the service uses. They are part of the journal's format. What is `sealed` is encrypted."""

from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Integer, LargeBinary, String, Table, Text

from surefoot.journal.tables import metadata

_MOMENT = DateTime(timezone=True)

flow_versions = Table(
    "flow_versions",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("digest", String(64), nullable=False),
    Column("entry", Text, nullable=False),
    Column("files", JSON, nullable=False),  # each path, and the digest of its content
    Column("description", Text),
    Column("inputs", JSON, nullable=False),
    Column("sealed", LargeBinary, nullable=False),  # secrets that were in files beside it
    Column("published_at", _MOMENT, nullable=False),
    Column("published_by", Text),  # the token's name; none for a file on the server's disk
)

# Only of flows and chains that have been renamed or retired. Every other table has the id, which never changes.
published_names = Table(
    "published_names",
    metadata,
    Column("kind", String(16), primary_key=True),  # flow or chain
    Column("id", Text, primary_key=True),  # its first name
    Column("name", Text, nullable=False),
    Column("is_retired", Boolean, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", String(64), primary_key=True),  # a keyed digest of the content
    Column("sealed", LargeBinary, nullable=False),
    Column("used_at", _MOMENT, nullable=False),
)

flow_files = Table(
    "flow_files",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

submissions = Table(
    "submissions",
    metadata,
    Column("run", String(64), ForeignKey("runs.id"), primary_key=True),
    Column("key", String(64), index=True),
    Column("fingerprint", String(64), nullable=False),
    Column("terms", JSON, nullable=False),
    Column("sealed", LargeBinary),  # the inputs and the addresses to notify; none once it has ended ok
    Column("sealed_rows", LargeBinary),
    Column("admitted", Integer, nullable=False),  # the attempt for which it last queued at its sites
    Column("retried", Integer, nullable=False),
    Column("lost", Integer, nullable=False),  # how many workers died with it
)

run_events = Table(
    "run_events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run", String(64), ForeignKey("runs.id"), nullable=False, index=True),
    Column("kind", String(16), nullable=False),
    Column("text", Text, nullable=False),
    Column("at", _MOMENT, nullable=False),
    Column("actor", Text),  # the token's name; none for the service itself
    Column("message", JSON),  # the text's template and values, for translating
)

tokens = Table(
    "tokens",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", String(16), nullable=False),
    Column("created_at", _MOMENT, nullable=False),
    Column("revoked_at", _MOMENT),
)

audit_log = Table(
    "audit_log",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("target", JSON, nullable=False),
    Column("at", _MOMENT, nullable=False),
)

workers = Table(
    "workers",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("host", Text, nullable=False),
    Column("pid", Integer, nullable=False),
    Column("slots", Integer, nullable=False),
    Column("state", String(16), nullable=False),
    Column("browser_megabytes", Integer),
    Column("started_at", _MOMENT, nullable=False),
    Column("seen_at", _MOMENT, nullable=False),
    Column("expires_at", _MOMENT, nullable=False),
    Column("problem", Text),  # why it takes no runs, although it is alive
)

site_limits = Table(
    "site_limits",
    metadata,
    Column("host", Text, primary_key=True),
    Column("concurrency", Integer),
    Column("rate", Text),
    Column("next_open", _MOMENT),
    Column("next_send", _MOMENT),
)

site_places = Table(
    "site_places",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("host", Text, nullable=False),  # that of the limit
    Column("run", String(64), nullable=False),  # or row; the place counts only while that is running
    Column("turn", Integer, nullable=False),
    Column("is_held", Boolean, nullable=False),  # or else awaited
)

schedules = Table(
    "schedules",
    metadata,
    Column("name", Text, primary_key=True),
    Column("definition", JSON, nullable=False),
    Column("sealed", LargeBinary, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("done_until", _MOMENT, nullable=False),  # no time up to this one is still to run
    Column("last_run", String(64)),  # of its flow, or of its chain
    Column("skipped", Integer, nullable=False),
    Column("note", Text),  # why its latest time did not run
    Column("note_message", JSON),  # the note's template and values
)

chains = Table(
    "chains",
    metadata,
    Column("name", Text, primary_key=True),
    Column("definition", JSON, nullable=False),
)

chain_versions = Table(
    "chain_versions",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("definition", JSON, nullable=False),
    Column("saved_at", _MOMENT),  # none for one from before versions were kept
    Column("saved_by", Text),
)

chain_runs = Table(
    "chain_runs",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("chain", Text, nullable=False, index=True),
    Column("definition", JSON, nullable=False),  # as it was at the start, with each link's version
    Column("key", String(64), index=True),
    Column("fingerprint", String(64), nullable=False),
    Column("sealed", LargeBinary),
    Column("schedule", Text),
    Column("runs", JSON, nullable=False),  # of the links that have begun
    Column("error", Text),  # why the next link could not
    Column("started_at", _MOMENT, nullable=False, index=True),
)

inbox = Table(
    "inbox",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run", String(64), ForeignKey("runs.id"), nullable=False, index=True),
    Column("row", Integer),
    Column("kind", String(16), nullable=False),
    Column("text", Text, nullable=False),
    Column("screenshot", Text),  # relative to the folder of the run, or of its row
    Column("state", String(16), nullable=False, index=True),  # open, answered (and not yet used) or closed
    Column("is_live", Boolean, nullable=False),
    Column("sealed", LargeBinary),  # the answer
    Column("asked_at", _MOMENT, nullable=False),
    Column("message", JSON),  # the text's template and values
    Column("expires_at", _MOMENT),  # when a live browser stops waiting
    sqlite_autoincrement=True,
)

screens = Table(
    "screens",
    metadata,
    Column("item", Integer, ForeignKey("inbox.id"), primary_key=True),
    Column("number", Integer, nullable=False),
    Column("sealed", LargeBinary),
    Column("watched_at", _MOMENT),
)

gestures = Table(
    "gestures",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("item", Integer, ForeignKey("inbox.id"), nullable=False, index=True),
    Column("sealed", LargeBinary, nullable=False),
)

service_facts = Table(
    "service_facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON),
)
