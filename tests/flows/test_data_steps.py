import json
from pathlib import Path

import openpyxl
import pytest

pytestmark = pytest.mark.shared_tab

EXPORT = '<a href="/reply?attach=orders.csv&body=Number,Total%0A007,%22%C2%A51,200.50%22%0A%3D1%2B1,%C2%A5900%0AA3,%C2%A55">Export</a>'


def test_a_download_is_ranked_saved_under_a_dated_name_and_sent(site, run, tmp_path):
    site.page(EXPORT)
    result = run(
        """
        inputs: {hook: {secret: true}}
        steps:
          - open: $SITE/
          - {download: Export, as: export}
          - {load: "{{ export }}", columns: {number: Order, total: Total}, min_rows: 3, as: orders}
          - assert: "{{ orders[0].Order == '007' }}"
          - {save: "out/top-{{ today }}.xlsx", data: "{{ orders | largest(2, 'Total') }}", as: sheet}
          - {notify: "{{ hook }}", title: Top, body: "{{ orders | total('Total') }}", attach: "{{ sheet }}"}
        """,
        {"hook": f"json://127.0.0.1:{site.port}/record"},
    )
    sheet = Path(result.outputs["sheet"])
    cells = [(row[0].value, row[0].data_type) for row in openpyxl.load_workbook(sheet).active.rows]
    assert (result.error, sheet.parent, cells) == (
        None,
        tmp_path / "out",
        [("Order", "s"), ("007", "s"), ("=1+1", "s")],
    )
    sent = json.loads(site.requests[-1].body)
    assert (sent["message"], sent["attachments"][0]["filename"]) == ("2105.5", sheet.name)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("{load: rows.csv, min_rows: 2}", "rows.csv has 1 rows, and at least 2 are expected"),
        ("{load: rows.csv, columns: Totl}", 'rows.csv has no column "Totl"; did you mean "Total"?'),
        ("{assert: '{{ 1 > 2 }}', message: Too few}", "Too few"),
        ("fail: Closed today", "Closed today"),
    ],
)
def test_a_check_on_data_fails_the_run(run, tmp_path, step, message):
    (tmp_path / "rows.csv").write_text("Number,Total\nA1,5\n")
    result = run(f"steps:\n- {step}")
    assert (result.status, result.error.message, result.error.step, result.error.line) == ("failed", message, 1, 2)


@pytest.mark.parametrize("name", ["../stolen", "$TMP/stolen"])
def test_text_from_a_page_cannot_choose_the_folder(site, run, tmp_path, name):
    site.page(f"<h1>{name.replace('$TMP', str(tmp_path.parent))}</h1>")
    result = run("steps: [open: $SITE/, {read: {role: heading}, as: title}, {save: '{{ title }}.json', data: 1}]")
    assert (result.error.reason, list(tmp_path.parent.glob("stolen*"))) == ("blocked", [])


def test_a_notification_is_not_sent_again_by_a_retry_or_a_resume_and_blocks_no_later_run(site, run):
    flow = f"""
        stages:
          tell: {{retries: 1, steps: [{{notify: "json://127.0.0.1:{site.port}/record", body: Hi}}, assert: "{{{{ false }}}}"]}}
    """
    assert (run(flow).status, run.resume().status, len(site.requests)) == ("failed", "failed", 1)
    assert (run(flow).error.reason, len(site.requests)) == ("unexpected", 2)


TOOLS = """
import datetime, sqlite3
def store(path, rows):
    with sqlite3.connect(path) as database:
        database.execute("create table orders(name)")
        database.executemany("insert into orders values (?)", [[row] for row in rows])
        count, = database.execute("select count(*) from orders").fetchone()
    database.close()
    return {"count": count, "on": datetime.date(2026, 1, 2)}
async def double(n):
    return n * 2
def leak(key):
    raise ValueError(f"bad key {key}")
def leave():
    raise SystemExit(3)
"""


def test_a_function_gets_data_and_gives_data(run, tmp_path):
    (tmp_path / "tools.py").write_text(TOOLS)
    result = run(f"""
        steps:
          - {{call: "tools.py:store", with: {{path: {tmp_path / "db"}, rows: [a, b]}}, as: stored}}
          - {{call: "tools.py:double", with: {{n: "{{{{ stored.count }}}}"}}, as: twice}}
    """)
    assert result.outputs == {"stored": {"count": 2, "on": "2026-01-02"}, "twice": 4}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("'tools.py:leak', with: {key: '{{ key }}'}", "tools.py:leak raised ValueError: bad key ***"),
        ("'tools.py:leak', irreversible: true", "missing a required argument: 'key'"),
        ("'tools.py:leave'", "SystemExit(3)"),
    ],
)
def test_a_function_that_fails_fails_the_run_with_its_cause(run, tmp_path, call, message):
    (tmp_path / "tools.py").write_text(TOOLS)
    result = run(f"inputs: {{key: {{secret: true}}}}\nsteps: [{{call: {call}}}]", {"key": "hunter2"})
    assert (result.status, message in result.error.message) == ("failed", True)


def test_a_pdf_loads_as_text_and_as_rows(run, site):
    site.page(
        "<p>Account: 0042<table border style='border-collapse: collapse'><tr><th>Item<th>Sum<tr><td>Pen<td>2.50</table>"
    )
    result = run("""
        steps:
          - open: $SITE
          - {pdf: page, as: file}
          - {load: "{{ file }}", as: rows}
          - {load: "{{ file }}", text: true, as: text}
    """)
    assert result.outputs["rows"] == [{"Item": "Pen", "Sum": "2.50"}]
    assert result.outputs["text"] == "Account: 0042\nItem Sum\nPen 2.50"
