"""Each verb on ordinary HTML, judged by what the server recorded."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = [pytest.mark.shared_tab, pytest.mark.smoke]


def test_clicks_are_real_and_of_the_button_asked_for(visit, site):
    session = visit(
        "<p id=p>Row</p><script>for (const type of ['click', 'dblclick', 'contextmenu'])"
        "p.addEventListener(type, event => { event.preventDefault(); record(type + event.isTrusted) })</script>"
    )
    session.click("Row", button="right")
    session.double_click("Row")
    assert site.events == ["contextmenutrue", "clicktrue", "clicktrue", "dblclicktrue"]


def test_hover_opens_a_menu_that_the_next_step_can_use(visit, site):
    session = visit(
        "<style>li:not(:hover) ul {display:none}</style><ul><li>File<ul><li><a href=# onclick=record('hit')>Export</a></ul></ul>"
    )
    session.hover("File")
    session.click("Export")
    assert site.events == ["hit"]


FORM = "<form onsubmit='record(this.f.value || `nothing`); return false'><label>Field {}</label><button>Send</button></form>"


@pytest.mark.parametrize(
    ("field", "value", "sent"),
    [
        ("<input name=f value=old>", "新的 value", "新的 value"),
        ("<input name=f value=old>", "", "nothing"),
        ("<input name=f>", "a\tb", "a\tb"),
        ("<input name=f type=number step=any value=5>", "-1.5", "-1.5"),
        ("<input name=f type=date>", "2025/11/3", "2025-11-03"),
        ("<textarea name=f>old</textarea>", "one\ntwo", "one\ntwo"),
        ("<input name=f oninput='value = value.toUpperCase()'>", "ab-1", "AB-1"),
    ],
)
def test_fill_replaces_the_text(visit, site, field, value, sent):
    session = visit(FORM.format(field))
    session.fill("Field", value)
    session.click("Send")
    assert site.events == [sent]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("<input name=f maxlength=3>", "1234"),
        ("<input name=f>", "one\ntwo"),
        ("<input name=f onblur='value = Math.min(value, 40)'>", "120"),
        ("<input name=f oninput=\"setTimeout(() => value = '', 300)\">", "x"),
        ("<input name=f oninput=\"value = value.replace(/\\D/g, '')\">", "12.5"),
    ],
)
def test_a_value_that_is_not_kept_is_rejected_before_the_form_is_sent(visit, site, field, value):
    session = visit(FORM.format(field))
    with refused("rejected"):
        session.fill("Field", value)
        session.press("Enter")
    assert site.events == []


def test_the_last_field_is_read_back_when_the_session_ends(new_session, site):
    with refused("rejected", '"40"'), new_session() as session:
        session.open(site.page(FORM.format("<input name=f onblur='value = 40'>")))
        session.fill("Field", "120")


def test_the_focus_comes_back_for_a_press(visit, site):
    session = visit(FORM.format("<input name=f onchange=record('left')>"))
    session.fill("Field", "A17")
    session.press("Enter")
    assert site.events == ["left", "A17"]


def test_keys_never_reach_a_field_that_steals_the_focus(visit, site):
    session = visit("<input aria-label=Pin oninput=thief.focus()><input id=thief oninput=record('stolen')>")
    with refused("rejected", "lost the focus"):
        session.fill("Pin", "1234")
    assert site.events == []


def test_type_adds_at_the_caret(visit, site):
    session = visit(FORM.format("<input name=f>"))
    session.fill("Field", "world")
    session.press("Home")
    session.type("hello ")
    session.press("Enter")
    assert site.events == ["hello world"]


def test_select_and_check_set_native_controls_and_leave_right_ones_alone(visit, site):
    session = visit(
        '<form onchange="record(event.target.name)"><label>City <select name=city><option>南京江北<option>南京</select></label>'
        "<label><input type=checkbox name=news checked>News</label><label><input type=radio name=plan>Yearly</label></form>"
    )
    session.select("City", "南京")
    session.check("News")
    session.check("Yearly")
    session.uncheck("News")
    assert site.events == ["city", "plan", "news"]
    assert session.read("City").output == "南京"


def test_a_box_that_snaps_back_is_rejected(visit):
    session = visit(
        "<label><input type=checkbox onchange=\"fetch('/reply?ms=300').then(() => checked = false)\">Express</label>"
    )
    with refused("rejected"):
        session.check("Express")


def test_drag_uses_the_browsers_own_drag_and_drop(visit, site):
    visit(
        "<p draggable=true>Parcel</p><div style='height:200px;margin-top:200px' ondragover='event.preventDefault()' ondrop=record('dropped')>Van</div>"
    ).drag("Parcel", "Van")
    assert site.events == ["dropped"]


@pytest.mark.parametrize(
    "html",
    [
        "<label>Attach <input type=file id=f></label>",
        "<input type=file id=f hidden><label for=f>Attach</label>",
        "<input type=file id=f hidden><button onclick=f.click()>Attach</button>",
        "<div style='position:relative'><button>Attach</button><input type=file id=f style='position:absolute;inset:0;opacity:0'></div>",
    ],
)
def test_upload_gives_the_file(visit, site, tmp_path, html):
    (tmp_path / "简历.txt").write_text("baker")
    session = visit(
        html + "<script>f.onchange = async () => record(f.files[0].name + await f.files[0].text())</script>"
    )
    session.upload("Attach", tmp_path / "简历.txt")
    assert site.events == ["简历.txtbaker"]


@pytest.mark.parametrize(
    "html",
    [
        "<a href='/reply?ms=600&attach=账单.txt&body=whole'>Get</a>",
        "<a target=_blank href='/reply?attach=账单.txt&body=whole'>Get</a>",
        "<button onclick=\"window.open('/reply?ms=300&attach=账单.txt&body=whole')\">Get</button>",
        "<form method=post action='/reply?attach=账单.txt&body=whole'><button>Get</button></form>",
        "<a download=账单.txt onclick=\"href = window.URL.createObjectURL(new Blob(['whole']))\" href=#>Get</a>",
    ],
)
def test_download_waits_for_the_whole_file_and_never_overwrites(visit, html):
    session = visit(html)
    first, second = session.download("Get").output, session.download("Get").output
    assert (first.name, second.name) == ("账单.txt", "账单 (2).txt")
    assert first.read_text() == second.read_text() == "whole"


def test_upload_does_not_send_the_form_to_look_for_a_picker(visit, site):
    with refused("not_found", "sends the form"):
        visit(
            "<form action=/reply><input type=hidden name=event value=sent><input type=file><button>Upload</button></form>"
        ).upload("Upload", __file__, timeout=BRIEF)
    assert site.events == []


def test_a_download_that_is_an_error_page_is_no_file(visit):
    with refused("navigation", "500"):
        visit("<a href='/reply?status=500&body=Oops'>Get</a>").download("Get")


def test_a_download_that_breaks_off_is_no_file(visit):
    with refused("navigation", "broke off"):
        visit(
            "<a href='/reply?attach=a.txt&body=half&header=Content-Length:99&header=Connection:close'>Get</a>"
        ).download("Get")


def test_read_gives_text_values_and_the_match_of_a_pattern(visit):
    session = visit(
        "<p>Your number is <b>G-5521</b>.</p><dl><dt>Total<dd>¥1,234.50</dl><label>Qty <input value=3></label>"
    )
    assert session.read({"contains": "Your number"}, pattern=r"is (\S+)\.").output == "G-5521"
    assert session.read("Total").output == "¥1,234.50"
    assert session.read("Qty").output == "3"
    with refused("unexpected", "no match"):
        session.read("Qty", pattern="[a-z]", timeout=BRIEF)


ASK = '<button onclick="record(String(%s))">Ask</button>'


def test_planned_dialogs_are_answered(visit, site):
    session = visit(ASK % "confirm('Sure?')")
    session.click("Ask", dialog="dismiss")
    assert session.click("Ask", dialog="accept").dialogs[0].message == "Sure?"
    visit(ASK % "prompt('Name?')").click("Ask", answer="小满")
    assert site.events == ["false", "true", "小满"]


def test_an_unplanned_dialog_is_dismissed_and_fails_the_step(visit, site):
    with refused("unexpected", "Sure?"):
        visit(ASK % "confirm('Sure?')").click("Ask")
    site.wait_for("false")


def test_a_plan_answers_one_question_only(visit, site):
    with refused("unexpected", "Everything?"):
        visit(ASK % "confirm('Sure?') && confirm('Everything?')").click("Ask", dialog="accept")
    site.wait_for("false")


def test_a_plan_may_be_for_two_questions(visit, site):
    visit(ASK % "confirm('Sure?') && confirm('Everything?')").click("Ask", dialog="accept", questions=2)
    site.wait_for("true")


def test_steps_go_on_in_a_new_tab_and_can_switch_and_close(visit, site):
    site.page("<title>Second</title>There", "second")
    session = visit("<title>First</title><a href=/second target=_blank>Open</a>")
    assert 'tabs: 1 "First", 2 "Second" (this one)' in session.click("Open").view
    assert session.switch_tab("First").url == f"{site.url}/"
    session.switch_tab(2)
    assert session.close_tab().url == f"{site.url}/"
    with refused("not_found", '1 "First"'):
        session.switch_tab("Second", timeout=BRIEF)


def test_back_and_reload(visit, site):
    session = visit("<a href='/reply?event=loaded'>On</a>")
    with refused("navigation", "no page"):
        session.back()
    session.click("On")
    session.reload()
    assert session.back().url == f"{site.url}/"
    assert site.events == ["loaded", "loaded"]


def test_reload_does_not_send_a_form_again(visit, site):
    session = visit("<form method=post action='/reply?event=sent'><button>Send</button></form>")
    session.click("Send")
    with refused("blocked"):
        session.reload()
    assert site.events == ["sent"]


def test_scroll_moves_the_page_or_a_pane(visit, site):
    session = visit(
        "<div style='height:100px;overflow:auto' onscroll=record('pane')><p>Log</p><p style='height:900px'></div>"
        "<div style='height:300vh'></div><script>onscroll = () => record('page')</script>"
    )
    session.scroll("down", over="Log")
    session.scroll("bottom")
    assert site.events == ["pane", "page"]
    assert session.scroll("down").notes == ("there was nothing further to scroll to",)


@pytest.mark.parametrize("query", ["status=500&body=Header", "status=404", "drop=1"])
def test_a_page_that_does_not_load_fails_the_step(visit, site, query):
    session = visit(f"<a href='/reply?{query}'>On</a>")
    with refused("navigation"):
        session.click("On")
    with refused("navigation"):
        session.open(f"{site.url}/reply?{query}")


def test_an_error_page_in_a_frame_fails_the_step_that_led_there(visit, site):
    site.page("<a href='/reply?status=500&body=Oops'>On</a>", "inner")
    with refused("navigation", "500"):
        visit("<iframe src=/inner></iframe>").click("On")


def test_an_error_page_is_no_evidence_that_a_row_is_gone(visit):
    with refused("navigation", "403"):
        visit("A17 <a href='/reply?status=403&body=No'>Delete</a>").click("Delete", expect={"no_text": "A17"})


def test_a_form_may_come_back_under_a_client_error_if_that_is_expected(visit):
    visit("<form method=post action='/reply?status=422&body=Too short'><button>Send</button></form>").click(
        "Send", expect="Too short"
    )


def test_a_result_sums_up_what_the_step_caused(visit, site):
    session = visit(
        "<p id=p>Old</p><button onclick=\"p.textContent = 'New'; console.error('Oops'); fetch('/reply', {method: 'POST'})\">Go</button>"
    )
    result = session.click("Go")
    assert (result.status, result.view, result.console_errors) == ("ok", "+ New\n- Old", ("Oops",))
    assert [(call.method, call.url, call.status) for call in result.calls] == [("POST", f"{site.url}/reply", 200)]
