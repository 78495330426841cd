"""One moment of a tab: its documents as they stand, the files that they show, and a screenshot."""

import base64
import contextlib
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from surefoot.page.core.frame_context import ElementHandle, FrameContext, Gone, send
from surefoot.page.core.tab import Tab
from surefoot.page.snapshot.hit_test import every_frame, placement_of
from surefoot.page.vision.screenshots import blanked
from surefoot.vocabulary.geometry import Box, Point

_TRIES = 3
_MOST_MOVED = 300
_LARGEST_FILE = 20_000_000
_SHOWN_KINDS = ("Stylesheet", "Image", "Font")


class PageResource(NamedTuple):
    """A file of a page, and what tells its versions apart."""

    url: str
    media_type: str
    size: float
    modified: float
    is_font: bool


@dataclass
class Snapshot:
    screen: dict[str, Any]
    picture: bytes
    documents: list[dict[str, Any]]
    moved: list[Box]
    """Where the page changed between its documents and its picture."""
    frames: list[FrameContext]
    files: dict[PageResource, bytes | None] = field(default_factory=dict)
    """None for those that the caller has."""


async def take_snapshot(
    tab: Tab, secrets: list[str], meant: ElementHandle | None, point: Point | None, known: Container[PageResource]
) -> Snapshot:
    """Tries again if the page moves at the point, or with no point anywhere. Secrets in attributes are left in."""
    for _ in range(_TRIES):
        moment = await _take(tab, secrets, meant)
        if not any(point is None or place.holds(point) for place in moment.moved):
            break
    await _add_files(moment, known)
    return moment


async def _take(tab: Tab, secrets: list[str], meant: ElementHandle | None) -> Snapshot:
    frames, _ = await every_frame(tab, rescan=True)
    async with blanked(tab, secrets):
        screen = await frames[0].call("screenOfPage")
        documents: list[dict[str, Any]] = []
        owners: dict[ElementHandle | None, list[int] | None] = {None: None}
        for frame in frames:
            await frame.call("noteElementStates")
            answer = await frame.call("serializeDom", secrets, meant if meant and meant.frame is frame else None)
            owners |= {frame.element(handle): [len(documents), node] for node, handle in answer["frames"]}
            documents.append(answer["serialized"] | {"frame": owners.get(frame.owner)})
        picture = await tab.quick_picture()
        moved: list[Box] = []
        for frame in frames:
            moved += map((await placement_of(frame)).box, await frame.call("placesThatMoved"))
    return Snapshot(screen, picture, documents, moved if len(moved) <= _MOST_MOVED else [_around(moved)], frames)


def _around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


async def _add_files(moment: Snapshot, known: Container[PageResource]) -> None:
    """From the browser's memory, as far as that has them."""
    by_frame = {frame.frame_id: frame for frame in moment.frames}
    for session in dict.fromkeys(frame.session for frame in moment.frames):
        for iframe, listing in _listings((await send(session, "Page.getResourceTree"))["frameTree"]):
            if listing in known:
                moment.files[listing] = None
            elif iframe in by_frame and (content := await _content(by_frame[iframe], listing)):
                moment.files[listing] = content


def _listings(tree: dict[str, Any]) -> Iterator[tuple[str, PageResource]]:
    for file in tree["resources"]:
        is_shown = file["type"] in _SHOWN_KINDS or file["mimeType"] == "image/svg+xml"
        is_whole = not file.get("failed") and file.get("contentSize", 0) < _LARGEST_FILE
        if is_shown and is_whole and file["url"].startswith(("http", "file")):
            versions = file.get("contentSize", 0), file.get("lastModified", 0)
            yield tree["frame"]["id"], PageResource(file["url"], file["mimeType"], *versions, file["type"] == "Font")
    for child in tree.get("childFrames", []):
        yield from _listings(child)


async def _content(frame: FrameContext, listing: PageResource) -> bytes:
    with contextlib.suppress(Gone):
        file = await send(frame.session, "Page.getResourceContent", frameId=frame.frame_id, url=listing.url)
        if text := file["content"]:
            return base64.b64decode(text) if file["base64Encoded"] else str(text).encode(errors="replace")
    if listing.is_font:
        return await _loaded_again(frame, listing.url)
    rules: str | None = await frame.call("rulesOfLink", listing.url) if listing.media_type == "text/css" else None
    return (rules or "").encode(errors="replace")


async def _loaded_again(frame: FrameContext, url: str) -> bytes:
    """The browser keeps a font only in decoded form, so its file comes from the cache or the site."""
    options = {"disableCache": False, "includeCredentials": True}
    content = b""
    with contextlib.suppress(Gone):
        loaded = await send(
            frame.session, "Network.loadNetworkResource", frameId=frame.frame_id, url=url, options=options
        )
        while stream := loaded["resource"].get("stream"):
            piece = await send(frame.session, "IO.read", handle=stream)
            content += base64.b64decode(piece["data"]) if piece.get("base64Encoded") else piece["data"].encode()
            if piece["eof"]:
                await send(frame.session, "IO.close", handle=stream)
                return content
    return b""
