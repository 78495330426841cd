from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.slow


def test_each_row_is_a_case_and_a_wrong_flow_is_an_error(surefoot, forked, flow, site, tmp_path):
    site.page("<h1>在线</h1>")
    (rows := tmp_path / "rows.csv").write_text("word\n在线\n<b>&\ufffe\n", encoding="utf-8")
    monitor = flow("""
        name: 监控 <1>
        inputs: {word: {}}
        steps: [{open: $SITE/}, {read: {role: heading}, as: seen}, {assert: "{{ seen == word }}"}]
    """)
    report = tmp_path / "reports/junit.xml"
    assert surefoot("run", monitor, "--each", rows, "--junit", report).code == 1
    (suite,) = ElementTree.parse(report).getroot()
    assert [suite.get(name) for name in ("name", "tests", "failures", "errors")] == ["监控 <1>", "3", "2", "0"]
    assert [(case.get("name"), case[0].tag) for case in suite][1:] == [("row 1", "system-out"), ("row 2", "failure")]

    assert forked("run", tmp_path / "missing.yaml", "--junit", report).code == 2
    assert ElementTree.parse(report).find(".//error").get("type") == "invalid"
