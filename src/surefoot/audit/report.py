"""One HTML file with everything in it. It has no script, and its policy lets it load nothing."""

import base64
import os
import secrets
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from pathlib import Path

import jinja2

from surefoot.audit.results import Audit, AuditedAction
from surefoot.page.vision.screenshots import write_private
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.geometry import Box, Point
from surefoot.vocabulary.targets import spell
from surefoot.vocabulary.verdicts import RULES

_FINDINGS = {
    "in_plain_sight": "in plain sight",
    "below_fold": "below the fold",
    "covered": "covered",
    "hidden": "hidden",
    "absent": "truly absent",
    "unknown": "unknown",
}
_CLOSE_UP_SHAPE = 16 / 10
_NARROWEST_CLOSE_UP = 400


@dataclass(frozen=True)
class _Card:
    judged: AuditedAction
    group: str
    """What it is filtered by."""
    tone: str
    label: str
    pictures: list[tuple[str, int]]
    """Captions, and the numbers of the pictures."""

    @property
    def target(self) -> str:
        written = self.judged.target
        return "" if written is None else spell(written if isinstance(written, dict) else {"name": written})

    @property
    def point(self) -> Point | None:
        return None if self.judged.is_claim else self.judged.verdict.point

    @property
    def screen(self) -> Box:
        return Box(0, 0, *self.judged.viewport)

    @property
    def beyond(self) -> tuple[Point, int] | None:
        """For a point or a target that is off screen: the nearest place on it, and the direction in degrees."""
        box, (width, height) = self.judged.verdict.box, self.judged.viewport
        away = self.point if self.point and not self.screen.holds(self.point) else None
        if away is None and box and not box.within(self.screen):
            away = (box.left + box.right) / 2, (box.top + box.bottom) / 2
        if away is None:
            return None
        x, y = away
        direction = 90 if y >= height else 270 if y < 0 else 0 if x >= width else 180
        return (min(max(x, 24), width - 24), min(max(y, 24), height - 24)), direction

    @property
    def close_up(self) -> str:
        """The viewBox of the part that holds the point and the target."""
        width, height = self.judged.viewport
        box = self.judged.verdict.box
        marks = [
            box.within(self.screen) if box else None,
            self.point and Box.around(self.point, 1, 1).within(self.screen),
        ]
        shown = [mark for mark in marks if mark]
        if self.beyond or not shown:
            return f"0 0 {width} {height}"
        lefts, tops, rights, bottoms = zip(*shown, strict=True)
        area = Box(min(lefts), min(tops), max(rights), max(bottoms)).grown(50)
        across = max(_NARROWEST_CLOSE_UP, area.right - area.left, (area.bottom - area.top) * _CLOSE_UP_SHAPE)
        across, down = min(across, width), min(across / _CLOSE_UP_SHAPE, height)
        left = min(max((area.left + area.right - across) / 2, 0), width - across)
        top = min(max((area.top + area.bottom - down) / 2, 0), height - down)
        return f"{left:.0f} {top:.0f} {across:.0f} {down:.0f}"


def place_for_report(asked: Path | None, home: Path) -> Path:
    """Raises `Invalid` now, and not after all the work."""
    if asked is None:
        return home / "audits" / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}.html"
    path = Path(os.path.expanduser(asked)).absolute()
    if path.is_dir() or path.suffix.lower() not in (".html", ".htm"):
        raise Invalid(f"--report: {asked} must be a file whose name ends in .html")
    return path


def write_report(result: Audit, path: Path) -> Path:
    """Raises `Invalid`."""
    pictures: dict[bytes, tuple[int, tuple[int, int]]] = {}
    cards = [_card(judged, pictures) for judged in result.judged]
    templates = files(__package__) / "templates"
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string((templates / "report.html").read_text(encoding="utf-8")).render(
        result=result,
        style=(templates / "report.css").read_text(encoding="utf-8"),
        made=f"{datetime.now():%Y-%m-%d %H:%M}",
        cards=cards,
        groups=Counter(card.group for card in cards),
        headings={rule: heading for rule, (_, heading) in RULES.items()},
        findings=_FINDINGS,
        pictures=[(number, size, base64.b64encode(content).decode()) for content, (number, size) in pictures.items()],
    )
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(path, page.encode(errors="replace"))
    except OSError as error:
        raise Invalid(f"the report could not be written to {path}: {error.strerror}") from None
    return path


def _card(judged: AuditedAction, pictures: dict[bytes, tuple[int, tuple[int, int]]]) -> _Card:
    """A picture that several actions share is in the file once."""
    shown = [
        (caption, pictures.setdefault(content, (len(pictures), judged.viewport))[0])
        for caption, content in (("The screenshot", judged.screenshot), ("The page, drawn again", judged.rendering))
        if content
    ]
    if not judged.is_claim:
        return _Card(judged, judged.verdict.rule, judged.verdict.verdict, judged.verdict.verdict, shown)
    finding = judged.finding
    tone = {"in_plain_sight": "invisible", "absent": "visible", "unknown": "unknown"}.get(finding, "partly")
    return _Card(judged, f"claim-{finding}", tone, _FINDINGS[finding], shown)
