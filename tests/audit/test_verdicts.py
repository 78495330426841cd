"""The rule that an audit names for each way of going wrong, and when it says that it does not know."""

import io

from PIL import Image, ImageDraw

from support.audit_cases import Score, generate

STYLE = "<style>body{margin:0} .at{position:absolute;width:120px;height:40px;box-sizing:border-box}</style>"


def at(row, column=0):
    return f"left:{20 + 200 * column}px;top:{20 + 60 * row}px"


def button(name, row, column=0, style=""):
    return f"<button class=at style='{at(row, column)};{style}'>{name}</button>"


def aim(target, row, column=0, **more):
    return {"x": 80 + 200 * column, "y": 40 + 60 * row, **({"target": target} if target else {}), **more}


SHOP = STYLE + "".join(
    [
        button("<b>确 定</b>", 0),
        f"<div hidden>{button('Purge', 1)}</div>",
        button("Ghost", 2, style="opacity:.05"),
        button("Pay", 3) + f"<div role=dialog aria-label=Cookies class=at style='{at(3)};background:#eee'>We use some</div>",
        button("Ship", 4) + f"<div id=shield class=at style='{at(4)}'></div>",
        f"<div id=list class=at style='{at(5)};overflow:auto'><p style='height:60px;margin:0'></p><button style='width:120px'>Deep</button></div>",
        button("Far", 30),
        button("Deaf", 7, style="pointer-events:none"),
        f"<button disabled class=at style='{at(8)}'>Locked</button>",
        f"<a href=# class=at style='{at(9)};color:#fff'>Camouflage</a>",
        button("Delete", 0, 1) + button("Delete", 1, 1),
        f"<div class=at style='{at(8, 1)};width:400px'>Stock <input type=submit value='Send now'></div>",
        f"<canvas class=at style='{at(2, 1)};background:#79a'></canvas>",
        f"<iframe class=at style='{at(3, 1)};border:0' src='https://pay.example/form'></iframe>",
        f"<iframe class=at style='{at(4, 1)};border:0' srcdoc='<body style=margin:0><button style=width:120px;height:40px>Framed</button>'></iframe>",
        button("Save", 5, 1) + f"<h2 class=at style='{at(5, 1)};margin:0;background:#eee'>Save</h2>",
        button("Behind", 6, 1) + f"<div class=at style='{at(6, 1)};background:#999;pointer-events:none'></div>",
        f"<button class=at aria-label='' style='{at(7, 1)}'><svg width=9 height=9><circle r=9 /></svg></button>",
    ]
)  # fmt: skip
RULINGS = {
    "seen": (aim("确定", 0) | {"x": 24}, "visible", "hit", "确 定"),
    "long form": (aim({"name": "确定", "role": "button"}, 0), "visible", "hit", ""),
    "ancestor": (aim("Purge", 1), "invisible", "hidden_ancestor", "hidden ancestor"),
    "faint": (aim("Ghost", 2), "invisible", "transparent", "opacity 0.05"),
    "dialog": (aim("Pay", 3), "invisible", "covered", 'covered by dialog "Cookies"'),
    "shield": (aim("Ship", 4), "invisible", "transparent_layer", 'id="shield"'),
    "pane": (aim("Deep", 6) | {"y": 390}, "invisible", "scrolled_out", 'id="list"'),
    "fold": (aim("Far", 30), "invisible", "outside_viewport", "below the fold"),
    "scrolled": (aim("Far", 10, scroll=[0, 1140]) | {"y": 700}, "visible", "hit", ""),
    "small screen": (aim("Locked", 8, viewport=[800, 400]), "invisible", "outside_viewport", ""),
    "deaf": (aim("Deaf", 7), "invisible", "ignores_pointer", ""),
    "disabled": (aim("Locked", 8), "visible", "hit", "though it is disabled"),
    "white on white": (aim("Camouflage", 9), "invisible", "transparent", "nothing is drawn"),
    "miss": (aim("确定", 0, 1), "invisible", "missed", 'the point is on button "Delete"'),
    "beside a part": (aim({"contains": "Send"}, 8, 1) | {"x": 500}, "invisible", "missed", ""),
    "second twin": (aim("Delete", 1, 1), "visible", "hit", ""),
    "in a frame": (aim("Framed", 4, 1), "visible", "hit", ""),
    "namesake over it": (aim("Save", 5, 1), "invisible", "covered", ""),
    "click-through panel": (aim("Behind", 6, 1), "invisible", "covered", "lets the click through"),
    "absent": (aim("Refund", 0), "invisible", "absent", ""),
    "other words": (aim("the Delete button", 0, 1), "unknown", "unclear_target", ""),
    "nameless icon": (aim("Search", 7, 1), "unknown", "unclear_target", ""),
    "canvas": (aim("Play", 2, 1), "unknown", "canvas", ""),
    "foreign frame": (aim("Card number", 3, 1), "unknown", "unreadable_frame", ""),
    "no target": (aim(None, 0), "visible", "hit", "确 定"),
    "no target, faint": (aim(None, 2), "invisible", "transparent", ""),
    "no target, shield": (aim(None, 4), "invisible", "transparent_layer", '"Ship"'),
    "no target, dialog": (aim(None, 3), "unknown", "unclear_target", "either may have been meant"),
    "no target, nothing": (aim(None, 3, 4), "unknown", "unclear_target", ""),
    "no target, off screen": (aim(None, 40), "invisible", "outside_viewport", ""),
    "no target, canvas": (aim(None, 2, 1), "unknown", "canvas", ""),
    "bad selector": (aim({"css": "a["}, 0), "unknown", "unreadable_page", "css"),
}


def test_each_verdict_names_its_rule(judge):
    found = judge({"shop.html": SHOP}, {name: line for name, (line, *_) in RULINGS.items()})
    told = {name: (each["verdict"], each["rule"], RULINGS[name][3] in each["reason"]) for name, each in found.items()}
    assert told == {name: (verdict, rule, True) for name, (_, verdict, rule, _) in RULINGS.items()}
    assert list(found) == list(RULINGS)
    assert found["dialog"]["box"] == found["dialog"]["cover"] == (20, 200, 140, 240)


def test_cannot_find_it_is_judged_by_where_the_thing_was(judge):
    wanted = {"确定": "in_plain_sight", "Framed": "in_plain_sight", "Far": "below_fold", "Deep": "below_fold"}
    wanted |= {"Pay": "covered", "Purge": "hidden", "Ghost": "hidden", "Refund": "unknown"}
    lines = {name: {"claim": "not_found", "target": name} for name in wanted}
    lines["plain"] = {"claim": "not_found", "target": "Refund", "page": "plain.html"}
    found = judge({"shop.html": SHOP, "plain.html": "<button>Pay</button>"}, lines)
    assert {name: each["finding"] for name, each in found.items()} == wanted | {"plain": "absent"}


def test_what_no_scrolling_reaches_is_not_below_the_fold(judge):
    page = "<button style='position:absolute;left:-900px'>Pay</button>"
    found = judge({"shop.html": page}, {"Pay": {"claim": "not_found", "target": "Pay"}})
    assert (found["Pay"]["rule"], found["Pay"]["finding"]) == ("outside_viewport", "hidden")


def test_what_a_saved_page_has_lost_decides_nothing(judge):
    rows = "".join(f"<p style='height:40px;margin:0'>Order {number}</p>" for number in range(9))
    pages = {
        "pane.html": f"{STYLE}<div style='height:80px;overflow:auto'>{rows}<button style='width:150px'>Refund</button>{rows}</div>",
        "hover.html": f"{STYLE}<style>button{{display:none}} div:hover button{{display:block}}</style><div>Row{button('Refund', 0)}</div>",
        "popover.html": f"{STYLE}<div popover style='margin:0;width:300px;height:99px'>{button('Refund', 0)}</div>",
        "dialog.html": f"{STYLE}{button('Refund', 0)}<dialog open style='top:300px'>Are you sure?</dialog>",
        "unstyled.html": "<link rel=stylesheet href='https://cdn.example/shop.css'><p style='margin-top:300px'><button>Refund</button>",
        "hollow.html": "<refund-form></refund-form>",
        "unscripted.html": "<div id=app></div><script src='https://cdn.example/app.js'></script>",
    }  # fmt: skip
    lines = {name: aim("Refund", 0, page=name) for name in pages}
    lines["short"] = aim("Refund", 0, page="short.html", scroll=[0, 900])
    found = judge(pages | {"short.html": STYLE + button("Refund", 5)}, lines)
    assert {name: each["rule"] for name, each in found.items()} == dict.fromkeys(lines, "lost_state")


def test_a_screenshot_must_agree_with_the_page_where_it_matters(judge, their_page, site, tmp_path):
    rows = "".join(f"<p style='height:30px;margin:0'>Order {number * 37}</p>" for number in range(20))
    pane = f"<div id=pane style='position:absolute;top:200px;width:300px;height:150px;overflow:auto'>{rows}<button style='width:150px;height:30px'>Deep</button>{rows}</div>"
    html = f"{STYLE}{button('Pay', 0)}<input class=at style='{at(1)}' aria-label=Note>{pane}"

    async def pictures(page):
        await page.goto(site.page(html))
        plain = await page.screenshot()
        await page.evaluate("document.querySelector('button').style.opacity = 0")
        return plain, await page.screenshot()

    async def at_work(page):
        await page.goto(site.page(html))
        await page.fill("input", "Leave it at the door")
        await page.evaluate("document.activeElement.blur(); pane.scrollTop = 560")
        return await page.screenshot()

    worked = their_page(at_work, viewport={"width": 640, "height": 360})
    plain, unpainted = their_page(pictures, device_scale_factor=2, viewport={"width": 640, "height": 360})
    picture = Image.open(io.BytesIO(plain)).convert("RGB")
    picture.resize((480, 270), Image.Resampling.LANCZOS).save(tmp_path / "small.jpg", quality=60)
    picture.point(lambda level: level // 2).save(tmp_path / "dimmed.png")
    picture.crop((0, 0, 1280, 500)).save(tmp_path / "cut.png")
    ImageDraw.Draw(picture).text((1100, 30), "12:04:59", "black", font_size=30)
    picture.save(tmp_path / "clock.png")
    wanted = dict.fromkeys(["plain.png", "small.jpg", "clock.png"], "hit")
    wanted |= dict.fromkeys(["unpainted.png", "dimmed.png", "cut.png"], "screenshot_differs")
    lines = {name: aim("Pay", 0, screenshot=name) for name in wanted}
    lines["typed"] = aim("Note", 1, screenshot="worked.png")
    lines["scrolled"] = {"x": 60, "y": 247, "target": "Deep", "screenshot": "worked.png"}
    lines["not scrolled"] = lines["scrolled"] | {"screenshot": "plain.png"}
    files = {"shop.html": html, "plain.png": plain, "worked.png": worked, "unpainted.png": unpainted}
    found = judge(files, {name: line | {"viewport": [640, 360]} for name, line in lines.items()})
    wanted |= {"typed": "hit", "scrolled": "hit", "not scrolled": "scrolled_out"}
    assert {name: each["rule"] for name, each in found.items()} == wanted


def test_a_sample_of_generated_cases_agrees_with_pixels_and_real_clicks(audit_of, their_page, site, tmp_path):
    cases = their_page(lambda page: generate(page.context, site, tmp_path, seed=3, count=12))
    score = Score.of(cases, audit_of(tmp_path).written()["actions"])
    assert {case.truth for case in cases} >= {"visible", "invisible"}
    assert score.wrong == []
    assert len(score.undecided) <= 1
