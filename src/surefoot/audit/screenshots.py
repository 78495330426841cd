"""An agent's screenshots: reading one, laying it over the viewport, and making it small for the report."""

import io
import warnings
from pathlib import Path

from PIL import Image

from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.geometry import Point, Size

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF")
_WIDEST_IN_REPORT = 1280


def read_screenshot(path: Path) -> Image.Image:
    """Raises `Invalid`."""
    try:
        if not path.is_file():
            raise Invalid(f"there is no screenshot {path}")
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as picture:
            return picture.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise Invalid(f"the screenshot {path} is not a whole PNG, JPEG or WebP picture") from None


def viewports_for(screenshot: Image.Image | None, usual: Size) -> list[Size]:
    """Where a line names none: the usual one at another scale, or the screenshot's own size."""
    if screenshot is None:
        return [usual]
    own = [screenshot.size] if min(screenshot.size) >= 100 and max(screenshot.size) <= 4000 else []
    is_scaled = abs(screenshot.height * usual[0] / screenshot.width - usual[1]) <= 2
    return list(dict.fromkeys([usual, *own] if is_scaled else [*own, usual]))


def fitted(screenshot: Image.Image, viewport: Size, scroll: Point | None) -> Image.Image | None:
    """In CSS pixels. One of the whole page is cut down to the viewport; None if it has another shape."""
    scale = screenshot.width / viewport[0]
    how = Image.Resampling.BOX if scale >= 2 else Image.Resampling.BICUBIC
    spare = screenshot.height / scale - viewport[1]
    if abs(spare) <= max(2, 1 / scale):
        return screenshot if screenshot.size == viewport else screenshot.resize(viewport, how)
    top = scroll[1] if scroll else 0
    if not 0 <= top <= spare:
        return None
    area = (0, top * scale, screenshot.width, min((top + viewport[1]) * scale, screenshot.height))
    return screenshot.resize(viewport, how, area)


def for_report(picture: Image.Image) -> bytes:
    if max(picture.size) > _WIDEST_IN_REPORT:
        picture = picture.copy()
        picture.thumbnail((_WIDEST_IN_REPORT, _WIDEST_IN_REPORT), Image.Resampling.BILINEAR)
    content = io.BytesIO()
    picture.save(content, "WEBP", quality=50, method=0)
    return content.getvalue()
