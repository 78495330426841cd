"""The practice bookshop, with two more sections: a list of orders in pages, and refunds."""

from http import HTTPStatus
from typing import Any

from benchmarks.scenarios.office.records import REASONS
from benchmarks.scenarios.office.system import Fields, SystemHandler, render
from surefoot.demo import pages

_ORDERS_A_PAGE = 5
_MORE_LINKS = '<a href="/list">Order list</a><a href="/refunds">Refunds</a></nav>'


class ShopHandler(SystemHandler):
    name = "shop"
    sign_in_path = "/"

    def sign_in_page(self, *, refused: bool) -> str:
        return pages.sign_in(refused=refused)

    def answer(self, request: str, fields: Fields) -> None:
        records, number = self.server.records, fields.get("number", "")
        match request:
            case "GET /list":
                page, orders = int(fields.get("page", 1)), records.shop.orders
                shown, has_more = (
                    orders[(page - 1) * _ORDERS_A_PAGE :][:_ORDERS_A_PAGE],
                    len(orders) > page * _ORDERS_A_PAGE,
                )
                self._page("Order list", "list", orders=shown, page=page, has_more=has_more)
            case "GET /refunds":
                self._page("Refunds", "refunds", done=None)
            case "GET /refunds/done":
                self._page("Refunds", "refunds", done=number)
            case "GET /refunds/new":
                earlier = [refund for refund in records.of("refund") if refund[0] == number]
                self._page("New refund", "refund", order=records.shop.look_up(number), earlier=earlier, reasons=REASONS)
            case "POST /refunds":
                amount = "in full" if "all" in fields else fields.get("amount", "")
                self.save("refund", number, amount, fields.get("reason", ""), then=f"/refunds/done?number={number}")
            case "GET /export":
                records.add("export", fields.get("state", ""))
                self.show("/export", fields)
            case _:
                self.show(request.removeprefix("GET "), fields)

    def _page(self, title: str, template: str, **values: Any) -> None:
        self.send(pages.page(title, pages.Html(render(template, **values)), pages.navigation("")))

    def send(
        self,
        content: str | bytes,
        kind: str = "text/html",
        status: HTTPStatus = HTTPStatus.OK,
        headers: Fields | None = None,
    ) -> None:
        linked = content.replace("</nav>", _MORE_LINKS, 1) if isinstance(content, str) else content
        super().send(linked, kind, status, headers)
