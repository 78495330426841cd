import contextlib
import functools

import pytest

from support.django_shop import served_shop


@pytest.fixture(scope="module")
def shop_in(tmp_path_factory):
    """One server for each language."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(
            lambda language: stack.enter_context(served_shop(language, tmp_path_factory.mktemp("shop") / "db"))
        )


@pytest.fixture
def shop(request, shop_in):
    """With its data as it was seeded."""
    shop = shop_in(getattr(request, "param", "en-us"))
    shop.reset()
    return shop
