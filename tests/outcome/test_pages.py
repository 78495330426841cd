"""What real pages and servers answer, with no `expect` unless it is the point."""

import pytest

import surefoot
from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab

POST = "fetch('/reply?event=save&{}', {{method: 'POST', body: 'n=7'}})"
ELEMENT = """<html lang=de><link rel=stylesheet href=/npm/element-plus/dist/index.css><script src=/npm/vue/dist/vue.global.prod.js></script>
<script src=/npm/element-plus/dist/index.full.min.js></script><div id=app><el-form ref=form :model=order :rules="{no: {required: true, message: 'Pflichtfeld'}}">
<el-form-item label=Nummer prop=no><el-input v-model=order.no /></el-form-item><el-button @click=save>Speichern</el-button></el-form></div>
<script>Vue.createApp({data: () => ({order: {no: ''}}), methods: {save() { this.$refs.form.validate(async valid => {
  if (!valid) return
  await fetch('/reply?event=save', {method: 'POST'})
  this.order.no == 'A1' ? ElementPlus.ElMessage.error('Nummer vergeben') : ElementPlus.ElMessage.success('Gespeichert')
}) }}}).use(ElementPlus).mount('#app')</script>"""


def saving(query="", then="", before=""):
    return f'<button onclick="{before}; {POST.format(query)}.then(r => {{ {then} }})">Save</button><p id=said></p>'


def in_doubt(words):
    return pytest.raises(surefoot.OutcomeUnknown, match=words)


@pytest.mark.smoke
@pytest.mark.parametrize(
    ("query", "words"), [("status=500", "HTTP 500"), ("drop=1", "no answer"), ("to=/login", "logged out")]
)
def test_a_write_with_no_good_answer_is_unknown_and_is_not_sent_again(visit, site, query, words):
    site.page("Sign in", "/login")
    session = visit(saving(query))
    for _ in range(2):
        with in_doubt(words):
            session.click("Save")
        words = "already sent"
    assert site.events == ["save"]


def test_a_failure_in_a_body_that_the_page_never_reads(visit, site):
    site.file("/no.json", '{"code": 7, "msg": "库存不足"}')
    with refused("rejected", "库存不足"):
        visit("<button onclick=\"fetch('/no.json', {method: 'POST'})\">保存</button>").click("保存")


def test_a_toast_that_is_gone_before_the_step_ends(visit):
    toast = "said.textContent = 'Could not save'; setTimeout(() => said.textContent = '', 700)"
    with refused("rejected", "Could not save"):
        visit(saving(then=toast)).click("Save")


def test_a_kits_errors_and_toasts_in_a_language_that_is_not_known(visit, site):
    session = visit(ELEMENT)
    with refused("rejected", "Nummer", "Pflichtfeld"):
        session.click("Speichern")
    session.fill("Nummer", "A1")
    with refused("rejected", "Nummer vergeben"):
        session.click("Speichern")
    session.fill("Nummer", "A2")
    assert session.click("Speichern").writes[0].status == 200
    assert site.events == ["save", "save"]


@pytest.mark.smoke
def test_the_browsers_validation_names_the_field_also_for_enter(visit, site):
    session = visit(
        "<form method=post action=/reply?event=save><input aria-label=Name><input aria-label=Cost required><button>Go</button></form>"
    )
    session.fill("Name", "Toner")
    with refused("rejected", "Cost"):
        session.press("Enter")
    assert site.events == []


def test_a_message_in_the_page_around_a_frame(visit, site):
    site.page(saving(then="parent.said.textContent = '保存失败'"), "/inner")
    with refused("rejected", "保存失败"):
        visit("<p id=said role=alert></p><iframe src=/inner></iframe>").click("Save")


def test_a_banner_that_every_page_has_is_no_complaint(visit, site):
    page = "<p role=alert class=alert-danger>Backup failed</p><form method=post action=/?event=save><button>Save</button></form>"
    visit(page).click("Save")
    assert site.events == ["save"]


def test_a_record_that_tells_of_a_failure_is_only_data(visit):
    row = "rows.insertRow().innerHTML = '<td>Job 7<td class=error>Failed'"
    visit(f"<table id=rows><tr><th>Job<th>State</table>{saving(then=row)}").click("Save")


def test_a_change_that_is_put_back_in_silence(visit):
    undo = saving("ms=600", "state.textContent = 'Pending'", "state.textContent = 'Approved'")
    with in_doubt("put that back"):
        visit(f"<table><tr><td>E-31<td id=state>Pending<td>{undo}</table>").click("Save")


def test_words_of_success_count_only_if_they_are_new(visit):
    session = visit(saving(then="if (++window.n < 3) said.textContent = 'Saved'") + "<script>window.n = 0</script>")
    session.click("Save", expect="Saved")
    session.click("Save", expect="Saved")
    with refused("unexpected", "was there before"):
        session.click("Save", expect="Saved", timeout=BRIEF)


@pytest.mark.parametrize(
    ("said", "expect"), [("Once it is approved, you can print", "approved"), ("审核成功后可打印", "审核成功")]
)
def test_words_of_success_inside_a_condition_do_not_count(visit, said, expect):
    with refused("unexpected"):
        visit(saving(then=f"said.textContent = '{said}'")).click("Save", expect=expect, timeout=BRIEF)


@pytest.mark.parametrize("button", ["Save", "Go on"], ids=["by its words", "at the gate"])
def test_a_value_that_was_overwritten_stops_the_write(visit, site, button):
    fields = "<input aria-label=Note id=note><select aria-label=Region onchange=\"note.value = 'None'\"><option>N<option>S</select>"
    session = visit(fields + saving().replace(">Save<", f">{button}<"))
    session.fill("Note", "Back gate")
    session.select("Region", "S")
    with refused("rejected", "Note", "Back gate"):
        session.click(button)
    assert site.events == []


def test_values_that_the_flow_itself_changed_do_not(visit, site):
    session = visit(f"""<p><input aria-label=Tag id=tag><button onclick="tags.append(tag.value); tag.value = ''">Add</button><b id=tags></b>
        <p><input aria-label=Count id=count onblur="value = (+value).toFixed(2)"><button onclick="count.value++">+</button>
        <p><label><input type=radio name=r>Air</label><label><input type=radio name=r>Sea</label><p>{saving()}""")
    session.fill("Tag", "urgent")
    session.click("Add")
    session.fill("Count", "4")
    session.click("+")
    session.check("Air")
    session.check("Sea")
    session.click("Save")
    assert site.events == ["save"]


ROWS = "<table><caption>Bills</caption><tr><th>No</tr><tbody id=rows><tr><td>Old</table>"


@pytest.mark.parametrize(
    ("query", "then", "reason"),
    [
        ("status=500", "", "unexpected"),
        ("status=500", "rows.innerHTML = rows.innerHTML", "unexpected"),
        ("body={%22success%22:false}", "r.text().then(() => rows.innerHTML = '')", "unexpected"),
        ("ms=60000", "", "timeout"),
    ],
)
def test_no_table_of_data_that_did_not_come(visit, query, then, reason):
    session = visit(f"<button onclick=\"fetch('/reply?{query}').then(r => {{ {then} }})\">Search</button>{ROWS}")
    session.click("Search", timeout=1)
    with refused(reason, "may not be current"):
        session.table("Bills", timeout=BRIEF)


def test_data_that_came_is_read_though_a_request_beside_it_failed(visit):
    search = (
        "fetch('/avatar'); fetch('$OTHER/reply?status=500'); fetch('/reply').then(() => rows.innerHTML = '<tr><td>New')"
    )
    session = visit(f'<button onclick="{search}">Search</button>{ROWS}')
    session.click("Search")
    assert session.table("Bills").output == [{"No": "New"}]


@pytest.mark.parametrize("busy", ["rows.ariaBusy = 'true'", "said.textContent = '查询中…'"])
def test_no_table_that_is_busy(visit, busy):
    session = visit(f'<button onclick="{busy}">Search</button><p id=said></p>{ROWS}')
    session.click("Search")
    with refused("timeout", "not current"):
        session.table("Bills", timeout=BRIEF)


FIGURES = "<div><h1>5</h1>主机正常运行</div><div><h1>2</h1>主机连接失败</div>"


@pytest.mark.parametrize(
    ("button", "view", "status"),
    [
        ("登录", FIGURES, "ok"),
        ("登录", "<ul><li><a href=#>首页</a><li><a href=#>导入失败</a></ul>", "ok"),
        ("登录", "<h2>登录失败</h2>", "failed"),
        ("保存", FIGURES, "unknown"),
    ],
)
def test_a_view_that_a_script_draws_next_is_no_refusal(visit, button, view, status):
    address = "/login" if button == "登录" else "/orders"
    session = visit(f"""<div id=app><form onsubmit='go(); return false'><input name=user><button>{button}</button></form></div><script>
      go = async () => {{ await fetch('{address}?status=200', {{method: 'POST', body: '{{}}'}}); location.hash = '/home'; app.innerHTML = `<section>{view}</section>` }}</script>""")
    try:
        result = session.click(button)
    except (surefoot.StepFailed, surefoot.OutcomeUnknown) as stop:
        result = stop.result
    assert result.status == status


def test_a_value_that_another_posting_click_has_emptied_is_not_saved(visit, site):
    session = visit(f"""<label>Due <input id=due></label><p><button onclick="fetch('/reply', {{method: 'POST'}}).then(() => due.value = '')">Lines</button>
      {saving()}""")
    session.fill("Due", "soon")
    session.click("Lines")
    with refused("rejected", "holds nothing now"):
        session.click("Save")
    assert site.events == []
