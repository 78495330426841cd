import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab


def test_a_caption_that_is_bare_text_reads_the_element_after_it(visit):
    session = visit("<div>金额：<span>¥5</span><br>Due: <b hidden>old</b><b>May 3</b></div><p>Amount due: <b>9</b>")
    assert [session.read(name).output for name in ("金额", "金额：", "Due")] == ["¥5", "¥5", "May 3"]


def test_a_bare_caption_gives_no_part_of_a_value_and_is_no_part_of_another(visit):
    session = visit("<p>Price: <b>5</b>.99<p><b>Grand</b> Total: <b>7</b><p><b>Net</b> <span>weight: <b>2</b></span>")
    for name in ("Price", "Total", "weight"):
        with refused("not_found"):
            session.read(name, timeout=BRIEF)


def test_an_empty_value_is_not_taken_from_what_follows(visit):
    session = visit("""<p>备注：<span></span><p>状态：<span>已付</span><p><b>Note:</b><span></span><h2>Lines</h2>
        <p>Opens:<p>09:30<div><span class=k>Hint:</span><span class=v>Care: glass</span></div><dl><dt>Memo<dd></dl>""")
    for name in ("备注", "Note"):
        with refused("ambiguous"):
            session.read(name, timeout=BRIEF)
    with refused("hidden"):
        session.read("Memo", timeout=BRIEF)
    assert session.read({"contains": "备注"}, pattern="备注：(.*)").output == ""
    assert [session.read(name).output for name in ("Opens", "Hint")] == ["09:30", "Care: glass"]
