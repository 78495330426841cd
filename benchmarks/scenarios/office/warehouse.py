"""The second system: the shop's warehouse, in Chinese, with a login of its own."""

import random
from http import HTTPStatus

from benchmarks.scenarios.office.records import PICKERS, STORES
from benchmarks.scenarios.office.system import Fields, SystemHandler, render

_TASKS_SHOWN = 6
_FIELDS = {
    "shipment": ("number", "customer", "title"),
    "receipt": ("number", "title", "count", "store", "day", "condition"),
}


class WarehouseHandler(SystemHandler):
    name = "warehouse"
    sign_in_path = "/login"

    def sign_in_page(self, *, refused: bool) -> str:
        return render("login", refused=refused)

    def answer(self, request: str, fields: Fields) -> None:
        records = self.server.records
        match request:
            case "GET /" | "GET /login":
                self.send(render("warehouse"))
            case "GET /shipments" | "GET /shipments/saved":
                self.send(render("shipments", rows=records.of("shipment"), is_saved=request.endswith("saved")))
            case "GET /receipts" | "GET /receipts/saved":
                rows, is_saved = records.of("receipt"), request.endswith("saved")
                self.send(render("receipts", rows=rows, is_saved=is_saved, stores=STORES))
            case "POST /shipments" | "POST /receipts":
                kind = request.removeprefix("POST /").removesuffix("s")
                values = [fields.get(name, "") for name in _FIELDS[kind]]
                self.save(f"draft {kind}" if "draft" in fields else kind, *values, then=f"/{kind}s/saved")
            case "GET /tasks":
                self.send(render("tasks"))
            case "GET /api/tasks" | "GET /api/live":
                self.send_json(self._tasks(fields.get("q", "")))
            case "GET /api/pickers":
                self.send_json(PICKERS)
            case "POST /api/assign":
                self.save("assignment", fields.get("task", ""), fields.get("picker", ""), then=None)
            case "POST /api/cancel":
                self.save("cancellation", fields.get("task", ""), then=None)
            case _:
                self.send(b"Not found", "text/plain", HTTPStatus.NOT_FOUND)

    def _tasks(self, words: str) -> list[Fields]:
        """Their urgency keeps changing, so each answer has them in another order."""
        records = self.server.records
        pickers = {values[0]: values[1] for values in records.of("assignment")}
        found = [task for task in records.tasks if words.strip() in task][:_TASKS_SHOWN]
        random.Random(repr(self._point)).shuffle(found)
        return [{"task": task, "picker": pickers.get(task, "")} for task in found]
