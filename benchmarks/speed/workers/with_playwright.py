"""Raw Playwright: locators by role, and the AI snapshot as the state."""

from typing import Any

from playwright.sync_api import Error, Locator, Page, sync_playwright
from serving import LAUNCH, Work, serve


class Worker:
    def __init__(self, page: Page) -> None:
        self.page = page

    def open(self, url: str) -> Work:
        def work() -> str:
            self.page.goto(url)
            return ""

        return work

    def view(self) -> Work:
        return self._snapshot

    def act(self, verb: str, role: Any, name: str, value: str, leads_to: str, carefully: bool = False) -> Work:
        def work() -> str:
            control = self.page.get_by_role(role, name=name, exact=True)
            if verb == "fill" and carefully:
                _type(control, value)
            elif verb == "fill":
                control.fill(value)
            elif verb == "select":
                chosen = control.select_option(label=value)
                if carefully and [control.input_value()] != chosen:
                    raise Error(f"{name} did not keep {value}")
            elif verb == "check":
                control.check()  # This reads the box back by itself.
            else:
                control.click()
            if leads_to:
                self.page.wait_for_load_state()
            return self._snapshot()

        return work

    def _snapshot(self) -> str:
        return self.page.aria_snapshot(mode="ai")


def _type(field: Locator, value: str) -> None:
    field.press_sequentially(value)
    if field.input_value() != value:
        raise Error(f"the field did not keep {value}")


if __name__ == "__main__":
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=LAUNCH["browser"], args=LAUNCH["switches"])
        page = browser.new_page(viewport=LAUNCH["viewport"])
        page.set_default_timeout(110_000)
        serve(Worker(page), Error)
        browser.close()
