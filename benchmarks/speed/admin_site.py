"""The tests' Django admin, with 100 orders on one page and a form of ten fields: `admin_site.py DATABASE SCRIPT`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import django

sys.path[0] = str(Path(__file__).parents[2] / "tests/django_admin/project")


def with_script(respond: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def middleware(request: Any) -> Any:
        response = respond(request)
        if response["Content-Type"].startswith("text/html"):
            response.content = response.content.replace(b"</body>", f"<script>{sys.argv[2]}</script></body>".encode())
        return response

    return middleware


def add_suppliers() -> None:
    from django.contrib import admin
    from django.db import models

    class Supplier(models.Model):
        company = models.CharField(max_length=100)
        contact = models.CharField(max_length=100)
        email = models.EmailField()
        phone = models.CharField(max_length=30)
        street = models.CharField(max_length=100)
        city = models.CharField(max_length=100)
        postcode = models.CharField(max_length=10)
        terms = models.CharField(max_length=10, choices=[(days, days) for days in ("Prepaid", "Net 30", "Net 60")])
        approved = models.BooleanField(default=False)
        note = models.TextField()

        class Meta:
            app_label = "shop"

    admin.site.register(Supplier)


def add_entrance() -> None:
    """`/enter?next=PATH` logs in on the way, since logging in is not what is measured."""
    import urls
    from django.contrib.auth import get_user_model, login
    from django.http import HttpResponse
    from django.shortcuts import redirect
    from django.urls import path

    def enter(request: Any) -> Any:
        if not request.user.is_authenticated:
            login(request, get_user_model().objects.get())
        return redirect(request.GET["next"])

    urls.urlpatterns.append(path("enter", enter))
    urls.urlpatterns.append(path("favicon.ico", lambda _: HttpResponse(status=204)))


def fill_the_list(rows: int) -> None:
    from shop.admin import OrderAdmin
    from shop.models import Customer, Order

    OrderAdmin.list_per_page = rows
    OrderAdmin.list_display += ("due",)
    customers = list(Customer.objects.all())
    for n in range(Order.objects.count(), rows):
        details = {"customer": customers[n % 3], "status": ("new", "paid")[n % 2], "total": 11.5 * n + 3}
        Order.objects.create(number=f"SO-{1001 + n}", due=f"2026-04-{n % 28 + 1:02}", **details)


def main() -> None:
    os.environ.update(DJANGO_SETTINGS_MODULE="settings", SHOP_LANGUAGE="en-us", SHOP_DATABASE=sys.argv[1])
    import serve
    import settings
    from django.core.servers.basehttp import WSGIRequestHandler

    settings.MIDDLEWARE.append("__main__.with_script")
    # Otherwise each answer on a kept connection is 40 ms late.
    WSGIRequestHandler.disable_nagle_algorithm = True
    django.setup()
    add_suppliers()
    add_entrance()
    serve.seed()
    fill_the_list(100)
    serve.serve(0)


if __name__ == "__main__":
    main()
