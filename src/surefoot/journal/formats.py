"""Making a journal of the current format, from nothing or from an older one."""

import threading

from sqlalchemy import Column, Connection, MetaData, PrimaryKeyConstraint, String, Table, insert

from surefoot.journal import service_tables  # noqa: F401 (it adds its tables)
from surefoot.journal.tables import REVISION, metadata
from surefoot.vocabulary.errors import Invalid

# Alembic keeps its state in module globals.
_MIGRATING = threading.Lock()
_VERSION = Table(
    "alembic_version",
    MetaData(),
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


def create(connection: Connection) -> None:
    """What the migrations would give, without the half second that Alembic takes. A test keeps the two in step."""
    metadata.create_all(connection, checkfirst=False)
    _VERSION.create(connection)
    connection.execute(insert(_VERSION).values(version_num=REVISION))


def upgrade(connection: Connection, revision: str = REVISION) -> None:
    from alembic import command, config, util

    with _MIGRATING:
        setup = config.Config(attributes={"connection": connection})
        setup.set_main_option("script_location", "surefoot.journal:migrations")
        try:
            command.upgrade(setup, revision)
        except util.CommandError as error:
            raise Invalid(
                f"the journal is of an unknown format ({error}); set SUREFOOT_HOME to another folder"
            ) from None
