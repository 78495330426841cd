"""A small real Django admin for the example flows: `serve.py [PORT] [en-us|zh-hans] [DATABASE]`."""

import os
import sys
import tempfile
from pathlib import Path

import django
from django.core.management import call_command

PASSWORD = "practice-only"


def seed():
    from django.contrib.auth.models import User
    from shop.models import Customer, Order

    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser("clerk", password=PASSWORD)
    customers = [Customer.objects.create(name=name, email="shop@example.test") for name in ("Larch", "青禾", "Rowan")]
    for n in range(40):
        details = {"customer": customers[n % 3], "status": ("new", "paid")[n % 2], "total": 11.5 * n + 3}
        Order.objects.create(number=f"SO-{1001 + n}", due="2026-03-01", **details)


def serve(port):
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.servers.basehttp import get_internal_wsgi_application, run

    def announce(bound):
        print(f"http://127.0.0.1:{bound} as clerk / {PASSWORD}", flush=True)

    run("127.0.0.1", port, StaticFilesHandler(get_internal_wsgi_application()), threading=True, on_bind=announce)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        defaults = ["8000", "en-us", str(Path(folder, "shop.db"))]
        port, language, database = sys.argv[1:] + defaults[len(sys.argv) - 1 :]
        os.environ.update(DJANGO_SETTINGS_MODULE="settings", SHOP_LANGUAGE=language, SHOP_DATABASE=database)
        django.setup()
        seed()
        serve(int(port))
