"""Using the console in a real browser."""

from playwright.sync_api import expect

MARKUP = '<img src=x onerror="alert(1)">'
INVOICE = """
inputs: {number: {}, amount: {default: "5"}, pin: {secret: true, default: "0000"}}
steps:
  - open: $OFFICE/new?pin={{ pin }}
  - {fill: Number, value: "{{ number }}"}
  - {fill: Amount, value: "{{ amount }}"}
  - {click: Save, irreversible: true, expect: Invoice saved, refused: must be positive}
  - {read: {role: status}, as: receipt}
"""

expect.set_options(timeout=60_000)


def visit(page, api, place):
    # The last page stays until the token is checked, and its toasts for longer. Neither may pass for this one's.
    page.evaluate("document.querySelectorAll('main, .toast').forEach(it => it.remove())")
    page.goto(f"{api.url}/#token={api.token}")
    page.wait_for_selector("main", state="attached")
    page.goto(f"{api.url}/#/{place}")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def submit(page, verb, **fields):
    dialog = page.get_by_role("dialog")
    for label, value in fields.items():
        dialog.get_by_label(label, exact=True).fill(value)
    press(dialog, verb)
    expect(dialog).to_have_count(0)


def retype(page, file, text):
    """In the editor."""
    page.get_by_role("radio", name=file, exact=True).check()
    page.get_by_role("textbox", name=file, exact=True).press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def status(page):
    return page.locator(".head .badge")
