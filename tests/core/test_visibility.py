"""One judgement of what can be seen and used, shared by acting, reading, expecting and looking."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab

BUTTON = "<button onclick=\"record('hit')\">Purge</button>"
COVER = "onclick=\"record('cover')\""

HIDDEN = {
    "an undisplayed ancestor": "<div hidden>{}</div>",
    "visibility": "<div style='visibility:hidden'>{}</div>",
    "opacities that multiply": "<div style='opacity:.3'><div style='opacity:.3'>{}</div></div>",
    "an opacity of exactly a tenth": "<div style='opacity:.1'>{}</div>",
    "an opacity filter": "<div style='filter:opacity(0)'>{}</div>",
    "a closed details": "<details><summary>More</summary>{}</details>",
    "content-visibility": "<div style='content-visibility:hidden'>{}</div>",
    "no height": "<div style='max-height:0;overflow:hidden'>{}</div>",
    "a scrolling pane with no height": "<div style='height:0;overflow:auto'>{}</div>",
    "no height inside a border": "<div style='height:0;border:3px solid;overflow:hidden'>{}</div>",
    "containment": "<div style='height:0;contain:paint'>{}</div>",
    "the back of a card": "<div style='transform:rotateY(180deg);backface-visibility:hidden'>{}</div>",
    "a frame with no size": "<iframe width=0 height=0 srcdoc='<button>Purge</button>'></iframe>",
    "a scale of nothing": "<div style='transform:scale(0)'>{}</div>",
    "clip": "<div style='position:absolute;clip:rect(0 0 0 0)'>{}</div>",
    "clip-path": "<div style='clip-path:inset(50%)'>{}</div>",
    "a place left of the page": "<div style='position:absolute;left:-9999px'>{}</div>",
    "a place above the page": "<div style='position:absolute;top:-500px'>{}</div>",
    "a drawer beside the screen": "<div style='position:fixed;left:100%;top:0'>{}</div>",
    "another slide of a carousel": "<div style='width:200px;overflow:hidden'><div style='margin-left:300px'>{}</div></div>",
    "a hidden frame": "<iframe style='opacity:0' srcdoc='<button>Purge</button>'></iframe>",
    "a heading of the same name": "<h1>Purge it</h1><div hidden>{}</div>",
}


@pytest.mark.parametrize("wrapper", HIDDEN.values(), ids=HIDDEN)
def test_a_thing_is_hidden_for_every_purpose_by(visit, site, wrapper):
    session = visit(wrapper.format(BUTTON))
    with refused("hidden"):
        session.click("Purge", timeout=BRIEF)
    assert site.events == []
    assert 'button "Purge"' not in str(session.look())
    if "<h1>" not in wrapper:
        session.expect({"no_text": "Purge"}, timeout=BRIEF)


USABLE = {
    "far below the fold": "<div style='height:300vh'></div>{}",
    "deep in nested panes": "<div style='width:200px;overflow:auto'><div style='margin-left:900px;width:150px;height:80px;overflow:auto'><p style='height:900px'></p>{}</div></div>",
    "not yet laid out": "<div style='height:300vh'></div><div style='content-visibility:auto;overflow:auto'>{}</div>",
    "visible inside a hidden parent": "<div style='visibility:hidden'><p style='visibility:visible'>{}</p></div>",
    "out of a parent with no size": "<div style='height:0;width:0'>{}</div>",
    "fixed, out of a clipping parent": "<div style='height:0;overflow:hidden'><p style='position:fixed;top:50px'>{}</p></div>",
    "in a parent with no box": "<div style='display:contents'>{}</div>",
    "faded in once it is scrolled to": "<div style='height:300vh'></div><div id=d style='opacity:0'>{}</div><script>new IntersectionObserver(([seen]) => d.style.opacity = +seen.isIntersecting).observe(d)</script>",
    "in a dialog whose backdrop spares the header": f"<button {COVER}>Purge</button><div style='position:fixed;inset:60px 0 0;background:#0008'><div role=dialog aria-modal=true>{{}}</div></div>",
    "faint": "<div style='opacity:.3'>{}</div>",
    "under a watermark": "{}<div style='position:fixed;inset:0;background:#f001;pointer-events:none'>DRAFT</div>",
    "covered in the middle": f"{{}}<div {COVER} style='position:absolute;left:22px;top:0;width:24px;height:40px'></div>",
    "under a fixed footer": f"<div style='height:90vh'></div>{{}}<div style='height:99vh'></div><div {COVER} style='position:fixed;inset:80% 0 0'></div>",
    "under a bar across the middle": f"<div style='height:150vh'></div>{{}}<div style='height:150vh'></div><div {COVER} style='position:fixed;inset:0 0 30%'></div>",
    "on a page that scrolls smoothly": "<style>html{{scroll-behavior:smooth}}</style><div style='height:300vh'></div>{}",
    "beside a hidden twin": "<button hidden>Purge</button>{}",
    "over a twin behind a backdrop": f"<button {COVER}>Purge</button><div style='position:fixed;inset:0;background:#0005'></div><div style='position:fixed;top:40%'>{{}}</div>",
    "over a twin below the fold, behind a backdrop": f"<div style='height:150vh'></div><button {COVER}>Purge</button><div style='position:fixed;inset:0'>{{}}</div>",
    "in a modal dialog": f"<button {COVER}>Purge</button><dialog id=d>{{}}</dialog><script>d.showModal()</script>",
    "in a dialog over an inert page": "<main inert><button>Purge</button></main><div role=dialog style='position:fixed;top:40%'>{}</div>",
    "marked as not disabled": "<div aria-disabled=false>{}</div>",
    "in the legend of a disabled fieldset": "<fieldset disabled><legend>{}</legend></fieldset>",
}  # fmt: skip


@pytest.mark.parametrize("wrapper", USABLE.values(), ids=USABLE)
def test_a_thing_can_be_clicked_when_it_is(visit, site, wrapper):
    visit(wrapper.format(BUTTON)).click("Purge", timeout=5)
    assert site.events == ["hit"]


DISABLED = {
    "disabled=false": "<button disabled=false>Purge</button>",
    "aria-disabled": "<button aria-disabled=true onclick=record('hit')>Purge</button>",
    "its fieldset": f"<fieldset disabled>{BUTTON}</fieldset>",
    "a drawn ancestor": "<div disabled onclick=record('hit')><span>Purge</span></div>",
    "an inert ancestor": f"<div inert>{BUTTON}</div>",
    "a style that ignores the pointer": "<a href=# style='pointer-events:none'>Purge</a>",
    "a forbidding cursor": "<a style='cursor:not-allowed' onclick=record('hit')>Purge</a>",
}


@pytest.mark.parametrize("html", DISABLED.values(), ids=DISABLED)
def test_a_thing_is_disabled_by(visit, site, html):
    with refused("disabled"):
        visit(html).click("Purge", timeout=BRIEF)
    assert site.events == []


COVERED = {
    'dialog "Cookies"': f"<div role=dialog aria-label=Cookies {COVER} style='position:fixed;inset:0 0 70%;background:#eee'>We use some</div>",
    "Free delivery": f"<div {COVER} style='position:fixed;inset:0 0 70%;background:#eee'>Free delivery</div>",
    "a transparent layer": f"<div {COVER} style='position:fixed;inset:0'></div>",
    'dialog "Survey"': "<dialog id=d><h2>Survey</h2></dialog><script>d.showModal()</script>",
}  # fmt: skip


@pytest.mark.parametrize("name", COVERED)
@pytest.mark.parametrize("in_frame", [False, True], ids=["in the page", "in a frame"])
def test_what_covers_a_thing_is_named_in_the_refusal_and_the_view(visit, site, name, in_frame):
    site.page(BUTTON, "inner")
    session = visit(("<iframe src=$OTHER/inner></iframe>" if in_frame else BUTTON) + COVERED[name])
    with refused("covered", name):
        session.click("Purge", timeout=BRIEF)
    assert site.events == []
    assert any("covered by" in line and name in line for line in str(session.look()).splitlines())


def test_a_dialogs_title_does_not_stand_in_for_the_button_behind_it(visit):
    with refused("covered"):
        visit(BUTTON + "<dialog id=d><h2>Purge</h2></dialog><script>d.showModal()</script>").click(
            "Purge", timeout=BRIEF
        )


def test_a_wrapped_link_is_clicked_on_its_own_text(visit, site):
    visit(
        "<p style='font:16px monospace;width:30ch'><a href=#a onclick=record('before')>some words first</a> and "
        "<a href=#b onclick=record('hit')>then print labels</a> <a href=#c onclick=record('after')>and more words here</a>"
    ).click("then print labels")
    assert site.events == ["hit"]


def test_a_link_inside_a_label_is_not_clicked_for_its_checkbox(visit, site):
    visit(
        "<input id=c type=checkbox style='opacity:0;position:absolute' onchange=record('ticked')>"
        "<label for=c>I <a href=#t onclick=record('terms')>accept all of these terms</a> now</label>"
    ).check("I accept all of these terms now")
    assert site.events == ["ticked"]


def test_a_honeypot_is_not_filled(visit, site):
    trap = "<label style='position:absolute;left:-9999px'>Email <input oninput=record('honeypot')></label>"
    visit(trap + "<label>Email <input oninput=record('real')></label>").fill("Email", "a")
    assert site.events == ["real"]


def test_unseen_text_is_not_read(visit):
    unseen = ["display:none", "opacity:0", "font-size:0", "color:transparent", "position:absolute;clip:rect(0 0 0 0)"]
    unseen.append("display:inline-block;text-indent:-9999px;overflow:hidden;width:20px")
    session = visit(
        "<p role=status>Balance " + "".join(f"<span style='{style}'>no</span> " for style in unseen) + "<b>$4</b>.10"
    )
    assert session.read({"role": "status"}).output == "Balance $4.10"


def test_an_offer_that_appears_with_the_pointer_gets_no_click(visit, site):
    offer = f"<div id=offer hidden {COVER} style='position:fixed;inset:0;background:#0008'>Offer</div>"
    with refused("covered", "Offer"):
        visit(BUTTON + offer + "<script>onmousemove = () => offer.hidden = false</script>").click("Purge", timeout=1)
    assert site.events == []


@pytest.mark.parametrize("event", ["pointerover", "pointerdown"])
def test_a_layout_shift_does_not_redirect_the_click(visit, site, event):
    visit(
        "<style>button, p {display:block;height:40px;margin:0}</style><p id=notice hidden>Gate changed</p>"
        f"<div id=bar><button onclick=record('decoy')>Cancel</button>{BUTTON}</div>"
        f"<script>bar.addEventListener('{event}', () => notice.hidden = false); notice.style.display = ''</script>"
        "<style>[hidden] {display:none}</style>"
    ).click("Purge")
    assert site.events == ["hit"]


def test_a_click_is_not_lost_when_leaving_a_field_redraws_the_button(visit, site):
    visit(f"<input autofocus onblur=\"bar.innerHTML += ''\"><div id=bar>{BUTTON}</div>").click("Purge")
    assert site.events == ["hit"]


def test_a_tooltip_of_the_last_click_does_not_stay_in_the_way(visit, site):
    session = visit(
        f"<style>div:hover i {{position:absolute;left:0;top:25px;padding:40px;background:tan}}</style><div style='width:50px'><button>Copy</button><i></i></div>{BUTTON}"
    )
    session.click("Copy")
    session.click("Purge")
    assert site.events == ["hit"]


def test_a_control_that_is_redrawn_under_the_pointer_is_found_afresh(visit, site):
    visit(
        f"<div id=bar>{BUTTON}</div><script>bar.addEventListener('pointerover', () => bar.innerHTML += '', {{once: true}})</script>"
    ).click("Purge")
    assert site.events == ["hit"]


def test_a_covered_target_does_not_leave_the_page_pushed_aside(visit):
    session = visit("""<div style='overflow: hidden'><div style='width: 3000px'><a href=#>Menu</a>
      <button style='margin-left: 500px'>Go</button></div></div><i style='position: fixed; inset: 0'></i>""")
    with refused("covered"):
        session.click("Go", timeout=BRIEF)
    assert "Menu" in str(session.look())
