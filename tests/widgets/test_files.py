import re
import zlib

import pytest

import surefoot
from support.sessions import BRIEF, refused

PDF = b"%PDF-1.1\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "too large.txt"
    path.write_text("hello")
    return path


def attachment(script, accept=""):
    return f"<label>Attach <input type=file id=f accept='{accept}'></label><p id=said></p><script>f.onchange = () => {{{script}}}</script>"


@pytest.mark.parametrize(
    ("html", "message"),
    [
        (attachment("f.value = ''"), "did not keep"),
        (attachment("said.textContent = '文件大小不能超过 2MB'; setTimeout(() => said.remove(), 50)"), "不能超过 2MB"),
        (attachment("f.value = ''; said.textContent = 'Nur Bilder'", "image/*"), "it takes image/*"),
    ],
    ids=["silently", "in a toast", "in other words"],
)
def test_a_file_that_the_page_refuses_is_rejected(visit, note, html, message):
    with refused("rejected", message):
        visit(html).upload("Attach", note)


def test_a_page_may_empty_its_input_once_it_has_the_file(visit, note):
    session = visit(attachment("said.textContent = f.files[0].name; f.value = ''") + "Only small files are allowed")
    session.upload("Attach", note)
    assert session.read({"css": "#said"}).output == note.name


def test_a_zone_with_no_input_gets_the_file_dropped_on_it(visit, site, note):
    session = visit("""<p style='padding: 40px' ondragover='return false'
      ondrop='event.preventDefault(); event.dataTransfer.files[0].text().then(record)'>Drop it here</p><p>Not here""")
    session.upload("Drop it here", note, timeout=1)
    assert site.events == ["hello"]
    with refused("unexpected", "no file picker"):
        session.upload("Not here", note, timeout=BRIEF)


def test_a_sign_in_page_or_a_failed_response_is_no_download(visit, site, home):
    site.page("<title>Portal</title><input type=password>", "login")
    session = visit("""<a href='/export?to=/login' download=pay.csv>Payouts</a>
      <button onclick="fetch('/reply?status=403&body=Nein').then(r => r.blob()).then(b =>
        Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(b), download: 'pay.txt'}).click())">Log</button>""")
    with refused("rejected", "sign-in page"):
        session.download("Payouts")
    with pytest.raises(surefoot.StepFailed, match="403"):
        session.download("Log")
    assert not list(home.rglob("pay.*"))


@pytest.mark.parametrize(
    "second",
    [
        "document.body.insertAdjacentHTML('beforeend', '<iframe hidden src=/reply?attach=b.txt&body=early></iframe>')",
        "Object.assign(document.createElement('a'), {href: '/go?to=/reply%3Fbody=early', download: 'b.txt'}).click()",
    ],
    ids=["frame", "redirected link"],
)
def test_the_late_file_of_an_earlier_click_is_not_this_one(visit, second):
    session = visit(f"""<button onclick='setTimeout(second, 2300)'>Pack</button><button onclick='own()'>Statement</button>
      <script>let done; const sent = new Promise(go => done = go), second = () => {{ {second}; done() }};
      const own = () => addEventListener('message', () => location = '/reply?attach=a.txt&body=own&ms=200');
      sent.then(() => postMessage(''))</script>""")
    session.click("Pack")
    assert session.download("Statement").output.read_text() == "own"


def test_a_file_that_an_older_poll_delivers_is_this_clicks(visit):
    session = visit("""<button onclick='wanted = true'>Export</button><script>let wanted;
      setInterval(() => { if (wanted) location = '/reply?attach=a.txt&body=job'; wanted = false }, 100)</script>""")
    assert session.download("Export").output.read_text() == "job"


def test_a_tab_that_an_earlier_cause_opens_is_not_followed(visit, site):
    site.page("Reminder", "reminder")
    session = visit("""<button onclick="asked = true; fetch('/reply?ms=700')">Search</button><script>let asked;
      setInterval(() => { if (asked) open('/go?to=/reminder'); asked = false }, 50)</script>""")
    result = session.click("Search")
    assert result.url == f"{site.url}/"
    assert "not for this step" in str(result.notes)


def test_what_a_page_writes_through_the_save_dialog_is_downloaded(visit):
    session = visit("""<button id=b>Export</button><script>b.onclick = async () => {
      const file = await (await showSaveFilePicker({suggestedName: '库存.csv'})).createWritable();
      await file.write('sku,xxx\\n'); await file.write({type: 'write', position: 4, data: 'qty'}); await file.seek(8);
      await new Blob(['B7,12']).stream().pipeTo(file) }</script>""")
    path = session.download("Export").output
    assert (path.name, path.read_text()) == ("库存.csv", "sku,qty\nB7,12")


def test_a_pdf_that_the_full_browser_would_show_is_downloaded_by_its_one_request(site):
    site.file("bill.pdf", PDF)
    page = """<a href='/bill.pdf?event=tab' target=_blank>In a tab</a>
      <form method=post action='/bill.pdf?event=post&header=Content-Disposition:inline; filename=7.pdf'><button>Posted</button></form>
      <button onclick="fetch('/bill.pdf').then(r => r.blob()).then(b => window.open(window.URL.createObjectURL(b)))">Made</button>"""
    with surefoot.Session() as session:
        session.open(site.page(page))
        files = [session.download(name).output for name in ("In a tab", "Posted", "Made")]
    assert [file.read_bytes() for file in files] == [PDF] * 3
    assert [file.name for file in files[:2]] == ["bill.pdf", "7.pdf"]
    assert site.events == ["tab", "post"]


def test_a_page_is_printed_without_its_secrets(site, new_session):
    def printed(path):
        """The maps from the glyphs of its fonts to characters."""
        streams = re.findall(rb"stream\n(x.*?)\nendstream", path.read_bytes(), re.DOTALL)
        return b"".join(each for each in map(zlib.decompress, streams) if b"begincmap" in each)

    with new_session() as session:
        session.open(
            site.page("<p>Z</p><input type=password aria-label=Password oninput='out.append(event.data)'><p id=out>")
        )
        session.fill("Password", "QQQQQQQQ")
        path = session.pdf().output
    assert path.name == "page.pdf"
    assert b"<005A>" in printed(path)
    assert b"<0051>" not in printed(path)
