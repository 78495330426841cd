"""The practice back office, extended for the scenarios."""

import asyncio
import threading
from typing import Self

from benchmarks.scenarios.chaos import Chaos
from benchmarks.scenarios.office.records import Records
from benchmarks.scenarios.office.shop import ShopHandler
from benchmarks.scenarios.office.system import System
from benchmarks.scenarios.office.warehouse import WarehouseHandler


class Office:
    """Serves both systems on loopback while its `async with` block lasts."""

    def __init__(self, records: Records, chaos: Chaos) -> None:
        self._systems = [System(handler, records, chaos) for handler in (ShopHandler, WarehouseHandler)]
        self.shop, self.warehouse = (system.url for system in self._systems)
        self.password = records.shop.password

    async def __aenter__(self) -> Self:
        for system in self._systems:
            threading.Thread(target=system.serve_forever, args=(0.1,), daemon=True).start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(asyncio.to_thread(system.shutdown) for system in self._systems))
        for system in self._systems:
            system.closing.set()
            system.server_close()
