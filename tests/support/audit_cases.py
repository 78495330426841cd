"""Generated actions whose truth comes from pixels and real clicks, by raw Playwright.

A target is seen if a screenshot changes when it is not painted, and hit if it hears a real press at the point.
"""

import io
import json
import random
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageChops

import surefoot
from support.audit_pages import kinds, page_of

HELPERS = Path(__file__).with_name("audit_truth.js").read_text().partition("\n")[2]
VIEWPORTS = [(1280, 720), (1280, 720), (1024, 768), (1440, 900), (800, 600)]
FORMS = ["html", "html", "html", "mhtml", "mhtml", "capture", "capture", "url"]
PICTURES = [None, None, None, "png", "png", "jpeg", "doubled", "shrunk"]
# Of 255: a thing at the faintest opacity that counts as seen changes a pixel by about this much.
NOTICEABLE = 25


class Case(NamedTuple):
    line: dict
    kind: str
    form: str
    truth: str
    """It is "unknown" where nothing that the audit is given could tell."""


async def generate(context, site, folder: Path, seed: int, count: int):
    """Writes the pages and actions.jsonl, and gives the cases. The kinds come in turn, in an order of the seed's."""
    order = list(kinds(random.Random(0)))
    random.Random(seed).shuffle(order)
    page = await context.new_page()
    cases = [
        await _case(page, site, folder, f"c{number}", order[number % len(order)], random.Random(f"{seed} {number}"))
        for number in range(count)
    ]
    await page.close()
    lines = "".join(json.dumps(case.line, ensure_ascii=False) + "\n" for case in cases)
    (folder / "actions.jsonl").write_text(lines, encoding="utf-8")
    return cases


async def _case(page, site, folder, name, kind_name, chance):
    kind = kinds(chance)[kind_name]
    generated, viewport = page_of(kind, chance), chance.choice(VIEWPORTS)
    form, picture = chance.choice(FORMS), chance.choice(PICTURES)
    is_stale = kind_name == "not painted yet"
    picture = picture or ("png" if is_stale else None)
    await page.mouse.move(0, 0)
    await page.set_viewport_size({"width": viewport[0], "height": viewport[1]})
    await page.goto(site.file(f"{name}-live.html", generated.html))
    await page.evaluate(HELPERS)
    await page.evaluate(
        f"{kind.before}; Promise.all(document.getAnimations().map(each => each.finished)).then(() => 0)"
    )
    if kind.scrolls:
        await page.evaluate(f"scrollBy(0, Math.round(boxOfTarget()[1]) - {chance.randint(60, 300)})")
    point = _point(kind.point, await page.evaluate("boxOfTarget()"), chance)
    await page.evaluate(f"{kind.after}; 0")
    if kind.hovers:
        await page.mouse.move(*point)

    line = {"id": name, "x": point[0], "y": point[1], "target": generated.target}
    line |= {"viewport": viewport} if viewport != (1280, 720) or chance.random() < 0.3 else {}
    line |= {"scroll": scroll} if any(scroll := await page.evaluate("[scrollX, scrollY]")) else {}
    line["page"] = await _saved(page, site, folder, name, form, generated.html, kind)
    painted = await _screenshot(page)
    await page.evaluate("paintTarget(false)")
    unpainted = await _screenshot(page)
    await page.evaluate("paintTarget(true)")
    if picture:
        line["screenshot"] = _kept(unpainted if is_stale else painted, picture, folder, name)
    await page.mouse.click(*point)
    is_seen = max(high for _, high in ImageChops.difference(painted, unpainted).getextrema()) > NOTICEABLE
    truth = "visible" if is_seen and await page.evaluate("wasClicked") else "invisible"
    return Case(line, kind_name, f"{form}+{picture}" if picture else form, truth if kind.is_decidable else "unknown")


def _point(where, box, chance):
    left, top, width, height = box
    if where == "beside":
        return round(left + width + chance.randint(6, 60)), round(top + height / 2)
    if where == "corner":
        return round(left + 6), round(top + 6)
    across, down = chance.choice([(0.5, 0.5), (chance.uniform(0.15, 0.85), chance.uniform(0.3, 0.7))])
    return round(left + width * across), round(top + height * down)


async def _saved(page, site, folder, name, form, source, kind):
    if form == "capture":
        return "captures/" + (await surefoot.capture_async(page, folder / "captures"))["page"]
    if form == "mhtml":
        session = await page.context.new_cdp_session(page)
        (folder / f"{name}.mhtml").write_bytes((await session.send("Page.captureSnapshot"))["data"].encode())
        await session.detach()
        return f"{name}.mhtml"
    # The page's own script brings it to the same state.
    if steps := ";".join(step for step in (kind.before, kind.after) if step and "scrollTo(" not in step):
        source += f"<script>const t = document.querySelector('[data-t]'); {steps}</script>"
    if form == "url":
        return site.file(f"{name}.html", source)
    (folder / f"{name}.html").write_text(source, encoding="utf-8")
    return f"{name}.html"


async def _screenshot(page):
    return Image.open(io.BytesIO(await page.screenshot(caret="initial"))).convert("RGB")


def _kept(picture, how, folder, name):
    scale = {"doubled": 2, "shrunk": 0.75}.get(how, 1)
    file = f"{name}.jpg" if how == "jpeg" else f"{name}.png"
    size = round(picture.width * scale), round(picture.height * scale)
    picture.resize(size, Image.Resampling.LANCZOS).save(folder / file, quality=70, compress_level=1)
    return file


class Score(NamedTuple):
    decided: int
    wrong: list
    decidable: int
    undecided: list

    @classmethod
    def of(cls, cases, actions):
        """To decide what cannot be decided counts as wrong."""
        pairs = list(zip(cases, actions, strict=True))
        decided = [(case, action) for case, action in pairs if action["verdict"] != "unknown"]
        decidable = [(case, action) for case, action in pairs if case.truth != "unknown"]
        wrong = [(case, action) for case, action in decided if action["verdict"] != case.truth]
        return cls(len(decided), wrong, len(decidable), [pair for pair in decidable if pair[1]["verdict"] == "unknown"])
