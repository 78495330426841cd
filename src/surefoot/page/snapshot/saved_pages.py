"""Pages on disk, as the responses that a browser with no network gets to its requests."""

import email
import email.header
import hashlib
import json
import mimetypes
import re
from dataclasses import dataclass, field
from email.message import Message
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urldefrag, urlsplit

from surefoot.vocabulary.errors import Invalid

CAPTURE_FORMAT, CAPTURE_VERSION = "surefoot capture", 1
_NOWHERE = "saved.invalid"
_ARCHIVE_HEADER = re.compile(rb"\A(?:(?:[\w-]+:|[ \t])[^\n]*\n)*?content-type:\s*multipart/related", re.IGNORECASE)
_NOT_FROM_THE_WEB = re.compile(r"""(?:\A|(?<=["'(]))(cid|file):(?://)?/?""")
_PAGES = (".html", ".htm", ".xhtml", ".shtml")
# What a page may load from its own folder, by what the browser wants it for.
_SUFFIXES = {
    "document": _PAGES,
    "stylesheet": (".css",),
    "script": (".js", ".mjs", ".download", ".下载"),
    "image": (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico", ".bmp"),
    "font": (".woff", ".woff2", ".ttf", ".otf"),
}
_TYPES = {"document": "text/html", "stylesheet": "text/css", "script": "text/javascript"}


class SavedResponse(NamedTuple):
    body: bytes
    media_type: str


@dataclass(eq=False)
class SavedPage:
    url: str
    """Where the browser is told that it is."""
    files: dict[str, SavedResponse | tuple[Path, str]] = field(default_factory=dict)
    folder: Path | None = None
    """Where an HTML file's styles, scripts, pictures and frames may come from."""
    capture: dict[str, Any] | None = None

    def answer(self, url: str, kind: str) -> SavedResponse | None:
        known = self.files.get(_key(url))
        try:
            if known:
                return known if isinstance(known, SavedResponse) else _asset(*known)
            return self._from_folder(url, kind)
        except (OSError, ValueError):
            return None

    def _from_folder(self, url: str, kind: str) -> SavedResponse | None:
        if self.folder is None or urlsplit(url).netloc != urlsplit(self.url).netloc:
            return None
        path = (self.folder / unquote(urlsplit(url).path).lstrip("/")).resolve()
        parts = path.relative_to(self.folder).parts
        # A browser saves a style sheet that has no suffix under that name, in the page's own subfolder.
        is_bare_style = kind == "stylesheet" and path.parent.name.endswith("_files")
        suits = path.suffix.lower() in _SUFFIXES.get(kind, ()) or is_bare_style
        if not suits or any(part.startswith(".") for part in parts) or not path.is_file():
            return None
        return SavedResponse(path.read_bytes(), _TYPES.get(kind) or mimetypes.guess_type(path.name)[0] or "")


def read_saved_page(path: Path) -> SavedPage:
    """Told apart by their content. Raises `Invalid`."""
    try:
        if not path.is_file():
            raise Invalid(f"there is no file {path}")
        content = path.read_bytes()
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from None
    start = content[:4000].lstrip(b"\xef\xbb\xbf \t\r\n")
    # Each page has an origin of its own, so that none finds what another has stored.
    home = f"http://{hashlib.sha256(bytes(path)).hexdigest()[:12]}.{_NOWHERE}/"
    if not start:
        raise Invalid(f"{path} is empty")
    if _ARCHIVE_HEADER.match(start):
        return _archive(path, content.lstrip(b"\xef\xbb\xbf \t\r\n"), home)
    if path.suffix.lower() == ".json":
        return _capture(path, content, home)
    if path.suffix.lower() not in _PAGES and not re.match(rb"<(!doctype html|!--|html|head|body)", start, re.I):
        raise Invalid(f"{path} is not HTML, MHTML or a capture")
    url = home + quote(path.name)
    kind = "application/xhtml+xml" if path.suffix.lower() == ".xhtml" else "text/html"
    return SavedPage(url, {_key(url): SavedResponse(content, kind)}, folder=path.parent.resolve())


def on_the_web(text: str) -> str:
    """With addresses of files and of an archive's parts turned into ones that a request can have."""
    return _NOT_FROM_THE_WEB.sub(rf"https://{_NOWHERE}/\1/", text)


def _key(url: str) -> str:
    return unquote(urldefrag(url).url)


def _archive(path: Path, content: bytes, home: str) -> SavedPage:
    """Unpacked here, since a browser that opens MHTML disables all its controls."""
    page = SavedPage("")
    for part in email.message_from_bytes(content).walk():
        body, kind = part.get_payload(decode=True), part.get_content_type()
        if not isinstance(body, bytes):
            continue
        if kind in ("text/html", "text/css"):
            text = on_the_web(body.decode("latin-1")).replace(":defined", ":where(*)")
            body = re.sub(r"(<template\b[^>]*?\bshadow)(mode=)", r"\1root\2", text).encode("latin-1")
        location, name = on_the_web(_header(part, "Content-Location")), _header(part, "Content-ID").strip("<>")
        answer = SavedResponse(body, f"{kind}; charset={charset}" if (charset := part.get_content_charset()) else kind)
        if not page.url and kind == "text/html":
            location = page.url = urldefrag(location).url if re.match(r"https?://[^/]+/", location) else home
        for url in filter(None, (location, name and on_the_web(f"cid:{name}"))):
            page.files.setdefault(_key(url), answer)
    if not page.url:
        raise Invalid(f"{path} is an archive with no page in it")
    return page


def _header(part: Message, name: str) -> str:
    return "".join(str(email.header.make_header(email.header.decode_header(part.get(name, "")))).split())


def _capture(path: Path, content: bytes, home: str) -> SavedPage:
    try:
        capture = json.loads(content)
        if capture["format"] != CAPTURE_FORMAT:
            raise ValueError
        if capture["version"] > CAPTURE_VERSION:
            raise Invalid(f"{path} is a capture of version {capture['version']}, which needs a newer Surefoot")
        for document in capture["documents"]:
            document["base"] = on_the_web(document["base"])
            for node in (node for node in document["nodes"] if "picture" in node):
                node["picture"] = on_the_web(node["picture"])
        # The same origin, so that the page may use its own sprites.
        origin = re.match(r"https?://[\w.:\[\]-]+/", on_the_web(capture["url"]))
        url = f"{origin[0] if origin else home}surefoot-capture"
        page = SavedPage(url, {_key(url): SavedResponse(b"<!doctype html>", "text/html")}, capture=capture)
        for address, file in capture["files"].items():
            if re.fullmatch(r"[0-9a-f]+", file["asset"]):
                page.files[_key(on_the_web(address))] = (path.parent / "assets" / file["asset"], file["type"])
        if not (capture["documents"] and len(capture["viewport"]) == len(capture["inner"]) == 2):
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Invalid(f"{path} is not a capture, or is damaged") from None
    return page


def _asset(path: Path, media_type: str) -> SavedResponse | None:
    if path.is_symlink() or path.parent.is_symlink():
        return None
    body = path.read_bytes()
    if media_type == "text/css":
        body = body.replace(b":defined", b":not([data-surefoot-undefined])")
    return SavedResponse(body, media_type)
