"""Editors, pasted text, suggestions and a calendar that writes the day first."""

from widgets.kits import assets

PAGE = (
    assets("quill/dist/quill.js", "flatpickr/dist/flatpickr.min.css", "flatpickr/dist/flatpickr.min.js")
    + """
<dl><dt>Reference<dd>{}</dl><label>Copy <input id=copy></label> <label>Day <input id=day value=03/02/2025></label>
<p>Body</p><div id=body style="border: 1px solid"></div>
<label for=mail>Mail</label><textarea id=mail hidden></textarea><div><iframe id=frame height=60></iframe></div>
<label>Chat <textarea id=chat></textarea></label> <button onclick="send()">Go</button>
<script>
quill = new Quill('#body'); flatpickr('#day', {dateFormat: 'd/m/Y'});
inner = frame.contentDocument; inner.open(); inner.write('<body contenteditable style="height: 40px">'); inner.close();
chat.onkeydown = (event) => { if (event.key === 'Enter') { record(chat.value); chat.value = ''; return false } };
send = () => record([copy.value, day.value, quill.getText().trim(), inner.body.innerText].join('|'));
</script>"""
)


def test_editors_keep_their_lines_and_copied_text_is_read_afresh(studio, site):
    async def chore(person):
        await person.page.evaluate("getSelection().selectAllChildren(document.querySelector('dd'))")
        await person.press("Control+c")
        await person.click("#copy")
        await person.press("Control+v")
        await person.click("#day", ".flatpickr-day:text-is('14')")
        await person.type(".ql-editor", "a\nb")
        await person.type(person.page.frame_locator("#frame").locator("body"), "Sir")
        await person.type("#chat", "hi\n")
        await person.click("text=Go")

    assert studio.record(site.page(PAGE.replace("{}", "ZX-9912")), chore) == [
        {"read": "Reference", "as": "reference"},
        {"fill": "Copy", "value": "{{ reference }}"},
        *({"fill": name, "value": f"{{{{ {name.lower()} }}}}"} for name in ("Day", "Body", "Mail", "Chat")),
        {"press": "Enter"},
        {"click": "Go"},
    ]
    assert [spec["default"] for spec in studio.flow["inputs"].values()] == ["2025-02-14", "a\nb", "Sir", "hi"]
    site.page(PAGE.replace("{}", "QQ-1"))
    studio.replay(day="2025-03-05", mail="Madam", chat="bye")
    assert site.events[2:] == ["bye", "QQ-1|05/03/2025|a\nb|Madam"]
