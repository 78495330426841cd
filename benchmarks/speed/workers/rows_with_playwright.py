"""The script that a batch replaces, in one tab: `rows_with_playwright.py LAUNCH URL ROWS.csv typing|fill`."""

import csv
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from serving import LAUNCH

url, file, way = sys.argv[2:]
with sync_playwright() as driver, Path(file).open(encoding="utf-8") as rows:
    browser = driver.chromium.launch(executable_path=LAUNCH["browser"], args=LAUNCH["switches"])
    page = browser.new_page(viewport=LAUNCH["viewport"])
    for row in csv.DictReader(rows):
        page.goto(url)
        for name, value in row.items():
            field = page.get_by_label(name, exact=True)
            if way == "fill":
                field.fill(value)
            else:
                field.click()
                field.press_sequentially(value)
                expect(field).to_have_value(value)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("status")).to_have_text("The contact was saved.")
    browser.close()
