import contextlib

import pytest

from surefoot.models.adviser import Adviser, Budget
from surefoot.models.providers import PROVIDERS
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for provider in PROVIDERS.values():
        for name in filter(None, (provider.url_variable, *provider.key_variables)):
            monkeypatch.delenv(name, raising=False)


@pytest.fixture
def calls():
    return []


@pytest.fixture
async def new_adviser(provider, calls):
    async with contextlib.AsyncExitStack() as stack:

        def make(secrets=(), budget=None, **given):
            settings = Settings.load(**provider.settings | given)
            adviser = Adviser(settings, budget or Budget(settings), Secrets(secrets), calls.append)
            stack.push_async_callback(adviser.close)
            return adviser

        yield make
