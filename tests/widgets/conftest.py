import json

import pytest


@pytest.fixture
def saved(site, session):
    """Clicks Save on a page from kits.py, and gives the value that reached the server."""

    def save():
        session.click("Save")
        return json.loads(site.events[-1])

    return save
