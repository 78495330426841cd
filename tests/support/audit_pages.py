"""Seeded pages with one target each, in many kinds of trouble. Nothing here says what the verdict should be."""

import html
import random
from typing import NamedTuple

NAMES = [
    "Submit order",
    "Refund",
    "Export CSV",
    "Next step",
    "Approve",
    "确定",
    "提交审核",
    "导出报表",
    "Sign out",
    "保存草稿",
]
OTHERS = ["Help", "Print", "Archive", "取消", "返回", "Settings"]
FONTS = ["14px sans-serif", "16px serif", "13px monospace", "15px system-ui"]
THEMES = [("#fff", "#111"), ("#f4f6f9", "#223"), ("#16191f", "#e8e8e8"), ("#fdf6e3", "#403820")]
# `data-t` marks the target for the truth alone.
TARGETS = {
    "button": "<button data-t>{}</button>",
    "big button": "<button data-t style='padding:14px 34px;border:0;border-radius:8px;background:#2563eb;color:#fff'><span>{}</span></button>",
    "link": "<a data-t href=#go style='color:#d2691e'>{}</a>",
    "submit": "<input data-t type=submit value='{}'>",
    "drawn button": "<div data-t onclick='' style='display:inline-block;padding:9px 22px;background:#0a7;color:#fff;cursor:pointer'><b>{}</b></div>",
    "icon": "<button data-t aria-label='{}' style='width:34px;height:34px'><svg width=14 height=14><circle cx=7 cy=7 r=6 fill=#c33 /></svg></button>",
    "field": "<input data-t placeholder='{}' style='padding:6px;border:2px solid #789'>",
    "checkbox": "<label data-t style='display:inline-block'><input type=checkbox> {}</label>",
    "select": "<select data-t aria-label='{}'><option>First choice<option>Second</select>",
}
ROLES = {
    "button": "button",
    "big button": "button",
    "link": "link",
    "submit": "button",
    "icon": "button",
    "field": "textbox",
}


class Kind(NamedTuple):
    """In markup, @ is the target. `before` runs ahead of choosing the point, and `after` once it is chosen."""

    markup: str = "@"
    before: str = ""
    after: str = ""
    point: str = "inside"
    """Or "beside", or "corner" of its box."""
    scrolls: bool = False
    """The page is scrolled to the target."""
    hovers: bool = False
    is_decidable: bool = True


def _wrapped(style):
    return Kind(f"<div style='{style}'>@</div>")


def _hidden_later(script):
    return Kind("<section id=w><div>@</div></section>", after=script)


def _under(style, inner=""):
    return Kind(
        f"<div style='position:relative;padding:12px'>@<div style='position:absolute;inset:0;{style}'>{inner}</div></div>"
    )


def _framed(style, inner, around=""):
    source = html.escape(f"<!doctype html><meta charset=utf-8><body style='background:#fff;color:#111'>{inner}")
    return f'<div style="position:relative"><iframe style="width:320px;height:130px;{style}" srcdoc="{source.replace("@", "§")}"></iframe>{around}</div>'


def _in_shadow(mode, inner):
    return Kind(
        f"<div id=host></div><template id=inner>{inner}</template><script>(window.root = host.attachShadow({{mode: '{mode}'}})).append(inner.content)</script>"
    )


def kinds(chance):
    """Each kind of page, with numbers drawn by chance."""
    far, faint, clear = chance.randint(1200, 2600), chance.choice([0, 0, 0.02, 0.05]), chance.choice([0.5, 0.7, 0.9])
    tall = f"<div style='height:{far}px'></div>"
    rows = "".join(f"<p>Order A{number} · {chance.randint(10, 9999)}.00</p>" for number in range(chance.randint(8, 16)))
    pane = f"<div id=pane style='height:130px;width:330px;overflow:auto;border:1px solid #888'>{rows}@{rows}</div>"
    to_target = "pane.scrollTop = t.getBoundingClientRect().top - pane.getBoundingClientRect().top - 45"
    dialog = "<div role=dialog aria-label=Survey style='position:fixed;right:20px;bottom:20px;width:200px;padding:20px;background:#fff;color:#000'>How did we do?</div>"
    backdrop = "<div style='position:fixed;inset:0;background:#0008'></div>"
    veil = "<div style='position:absolute;inset:0;background:#ccc'>Loading</div>"
    return {
        "plain": Kind(),
        "in a card": _wrapped("padding:20px;border:1px solid #999;border-radius:12px;overflow:hidden"),
        "faint but seen": _wrapped(f"opacity:{clear}"),
        "scaled": _wrapped("transform:scale(1.4);transform-origin:0 0"),
        "turned": _wrapped("display:inline-block;transform:rotate(-8deg)"),
        "zoomed": _wrapped("zoom:1.25"),
        "fixed": _wrapped("position:fixed;right:60px;bottom:50px"),
        "sticky": Kind(f"<div style='position:sticky;top:0'>@</div>{tall}", before="scrollTo(0, 600)"),
        "in a parent with no box": _wrapped("display:contents"),
        "out of a parent with no size": _wrapped("width:0;height:0;white-space:nowrap;margin-bottom:70px"),
        "visible in a hidden parent": Kind("<div style='visibility:hidden'><div style='visibility:visible'>@</div></div>"),
        "fixed out of a clipping parent": Kind("<div style='height:0;overflow:hidden'><div style='position:fixed;right:90px;top:140px'>@</div></div>"),
        "scrolled to": Kind(f"{tall}@{tall}", scrolls=True),
        "in a pane that is scrolled to it": Kind(pane, before=to_target),
        "at the top of a pane": Kind(f"<div style='height:130px;overflow:auto'>@{rows}</div>"),
        "under a watermark": Kind("@<div style='position:fixed;inset:0;pointer-events:none;background:#ff00000d'>DRAFT</div>"),
        "over a backdrop": Kind(f"{backdrop}<div style='position:fixed;top:40%;left:30%;padding:30px;background:#888'>@</div>"),
        "in a modal dialog": Kind("<dialog id=d><h2>Confirm</h2>@</dialog>", before="d.showModal()"),
        "in an open popover": Kind("<div popover id=p style='padding:24px'>@</div>", before="p.showPopover()"),
        "in open details": Kind("<details open><summary>More</summary>@</details>"),
        "in a frame": Kind(_framed("border:6px solid #999;padding:9px", "@")),
        "in a scaled frame": Kind(_framed("transform:scale(.8)", "<p>Inner</p>@")),
        "in an open shadow root": _in_shadow("open", "<p>Widget</p>@"),
        "in a closed shadow root": _in_shadow("closed", "<p>Widget</p>@"),
        "in a declared shadow root": Kind("<div><template shadowrootmode=open><p><slot></slot></p></template>@</div>"),
        "beside a hidden twin": Kind("<div style='display:none'>©</div>@"),
        "beside a seen twin": Kind("<p>©</p><p>@</p><p>©</p>"),
        "shown by the pointer": Kind("<style>.row div{opacity:0}.row:hover div{opacity:1}</style><div class=row>Order A17<div>@</div></div>", hovers=True),
        "faded in": Kind("<style>@keyframes in{from{opacity:0}}</style><div style='animation:in 60ms both'>@</div>"),
        "beside a banner": Kind("@<div style='position:fixed;inset:auto 0 0;height:40px;background:#333;color:#fff'>We use cookies</div>"),
        "over a canvas": Kind("<div style='position:relative'><canvas width=320 height=120 style='background:#79a'></canvas><div style='position:absolute;left:20px;top:30px'>@</div></div>"),
        "partly covered": Kind("<div style='position:relative;display:inline-block'>@<div style='position:absolute;inset:0 50% 0 0;background:#a5a'></div></div>"),
        "partly clipped": Kind("<div id=w style='overflow:hidden;white-space:nowrap'>@</div>", before="w.style.width = t.offsetWidth / 2 + 'px'"),
        "undisplayed": _hidden_later("t.style.display = 'none'"),
        "in an undisplayed ancestor": _hidden_later("w.style.display = 'none'"),
        "in an ancestor with the hidden attribute": _hidden_later("w.hidden = true"),
        "with its content skipped": _hidden_later("w.style.contentVisibility = 'hidden'"),
        "removed": _hidden_later("w.remove()"),
        "scaled to nothing": _hidden_later("w.style.transform = 'scale(0)'"),
        "in closed details": Kind("<details id=w open><summary>More</summary>@</details>", after="w.open = false"),
        "in a closed dialog": Kind("<dialog id=d>@</dialog>", before="d.showModal()", after="d.close()"),
        "invisible": _wrapped("visibility:hidden"),
        "collapsed": _wrapped("max-height:0;overflow:hidden"),
        "clipped by a path": _wrapped("clip-path:inset(50%)"),
        "for screen readers": _wrapped("position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)"),
        "on the back of a card": _wrapped("transform:rotateY(180deg);backface-visibility:hidden"),
        "transparent": _wrapped(f"opacity:{faint}"),
        "transparent by a filter": _wrapped("filter:opacity(0)"),
        "transparent by degrees": Kind("<div style='opacity:.2'><div style='opacity:.2'>@</div></div>"),
        "faded out": Kind("<style>@keyframes out{to{opacity:0}}</style><div style='animation:out 60ms both'>@</div>"),
        "masked": _wrapped("mask-image:linear-gradient(transparent,transparent)"),
        "in the colour of its background": Kind("<div style='padding:20px;background:#ddd'><a data-t href=#go style='color:#ddd'>¶</a></div>"),
        "below the fold": Kind(f"{tall}@"),
        "scrolled past": Kind(f"@{tall}{tall}", before="scrollTo(0, 1100)"),
        "left of the page": _wrapped("position:absolute;left:-9999px"),
        "in a shut drawer": _wrapped("position:fixed;top:90px;right:0;transform:translateX(110%)"),
        "down in a pane": Kind(pane),
        "scrolled away in a pane": Kind(f"<div id=pane style='height:130px;overflow:auto'>@{rows}</div>", after="pane.scrollTop = 150"),
        "on another slide": Kind("<div style='width:220px;overflow:hidden'><div style='margin-left:260px;width:220px'>@</div></div>"),
        "down in a frame": Kind(_framed("", "<div style='height:200px'></div>@")),
        "in a transparent frame": Kind(_framed("opacity:0", "@")),
        "in a covered frame": Kind(_framed("", "@", veil)),
        "covered in a shadow root": _in_shadow("closed", f"<div style='position:relative'>@{veil}</div>"),
        "under a panel": _under("background:#e8c", "Free delivery"),
        "under a tint": _under("background:#fff9"),
        "under a picture": _under("", "<svg width=100% height=100%><rect width=100% height=100% fill=#584 /></svg>"),
        "under a frame": _under("", "<iframe style='width:100%;height:100%;border:0;background:#fd8' srcdoc='Advert'></iframe>"),
        "under a backdrop": Kind(f"@{backdrop}{dialog}"),
        "under a modal dialog": Kind("@<dialog id=d>Are you sure?</dialog>", before="d.showModal()"),
        "under a fixed header": Kind(f"{tall}@{tall}<div style='position:fixed;inset:0 0 30%;background:#246;color:#fff'>Menu</div>", scrolls=True),
        "under a generated layer": Kind("<style>.busy::after{content:'';position:absolute;inset:0;background:#999}</style><div class=busy style='position:relative'>@</div>"),
        "under a transparent layer": _under(""),
        "under a faded layer": _under("background:#000;opacity:0", "Gone"),
        "under a transparent page": Kind("@<div style='position:fixed;inset:0;z-index:99'></div>"),
        "under a panel that lets clicks through": _under("background:#bbb;pointer-events:none"),
        "behind its parent": Kind("<div style='background:#9ab;padding:9px'><div style='position:relative;z-index:-1'>@</div></div>"),
        "deaf to the pointer": Kind("<div style='pointer-events:none'><button data-t>¶</button></div>"),
        "inert": Kind("<div inert>@</div>"),
        "missed": Kind(point="beside"),
        "missed for a neighbour": Kind("@<button style='width:150px;height:60px;vertical-align:middle'>Something else</button>", point="beside"),
        "missed at a round corner": Kind("<button data-t style='width:130px;height:130px;border-radius:50%'>¶</button>", point="corner"),
        "drawn in a canvas": Kind("<canvas data-t id=c width=300 height=60></canvas><script>c.getContext('2d').fillText('¶', 120, 35)</script>", is_decidable=False),
        "not painted yet": Kind(is_decidable=False),
    }  # fmt: skip


class Generated(NamedTuple):
    html: str
    target: str | dict


def page_of(kind: Kind, chance: random.Random) -> Generated:
    name, shape = chance.choice(NAMES), chance.choice(list(TARGETS))
    element = TARGETS[shape].format(name)
    markup = kind.markup.replace("@key", "\0").replace("@", element).replace("\0", "@key").replace("¶", name)
    markup = markup.replace("§", html.escape(element)).replace("©", element.replace(" data-t", ""))
    (back, ink), font = chance.choice(THEMES), chance.choice(FONTS)
    others = " ".join(f"<button>{other}</button>" for other in chance.sample(OTHERS, 3))
    page = f"""<!doctype html><meta charset=utf-8><title>Orders</title>
<style>body {{margin:0;background:{back};color:{ink};font:{font}}} nav {{padding:12px;background:#345}} a:hover {{color:#e33}}</style>
<nav>{others}</nav><main style='margin:{chance.randint(10, 120)}px 40px 0 {chance.randint(20, 260)}px'>
<h1>Orders 订单</h1><p>{chance.randint(2, 900)} are waiting, and the oldest is from March.</p>{markup}
<p style='margin-top:90px'>Totals are in yuan.</p></main>"""
    is_own = "¶" not in kind.markup
    forms = [name, name, {"name": name}, {"contains": name}]
    forms += [{"name": name, "role": ROLES[shape]}] * 2 if is_own and shape in ROLES else []
    return Generated(page, chance.choice(forms))
