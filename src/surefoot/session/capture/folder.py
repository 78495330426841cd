"""A folder of captures: moments of a page, and the lines that `surefoot audit` reads."""

import hashlib
import itertools
import json
import os
from pathlib import Path
from typing import Any

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.tab import Tab
from surefoot.page.snapshot.saved_pages import CAPTURE_FORMAT, CAPTURE_VERSION
from surefoot.page.snapshot.snapshot import PageResource, Snapshot, take_snapshot
from surefoot.page.vision.screenshots import write_private
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.secrets import MASK, Secrets

LINES_FILE = "actions.jsonl"
RUN_SUBFOLDER = "capture"
# Unlike the usual mask, this is valid in a selector, so a secret such as "admin" breaks no style sheet.
_MASK_IN_CODE = "masked"


class CaptureFolder:
    def __init__(self, folder: Path, secrets: Secrets) -> None:
        self.folder, self.secrets = folder, secrets
        self._assets: dict[PageResource, str] = {}
        self._assets_masked_for: list[str] = []
        self._next_numbers: dict[str, int] = {}

    async def take(self, tab: Tab, meant: ElementHandle | None, point: Point | None) -> Snapshot:
        if self._assets_masked_for != self.secrets.values:
            self._assets, self._assets_masked_for = {}, list(self.secrets.values)
        return await take_snapshot(tab, self.secrets.values, meant, point, self._assets)

    def keep(self, moment: Snapshot, prefix: str) -> dict[str, Any]:
        """Writes it under a name that is free, and gives the start of a line for it. Raises `OSError`."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.folder / "assets").mkdir(exist_ok=True)
        files = {
            self._masked(listing.url): {"asset": self._asset(listing, content), "type": listing.media_type}
            for listing, content in moment.files.items()
        }
        state = {"format": CAPTURE_FORMAT, "version": CAPTURE_VERSION, **moment.screen}
        state |= {"url": self._masked(moment.screen["url"]), "moved": moment.moved, "files": files}
        state["documents"] = list(map(self._masked_document, moment.documents))
        name = self._claim_name(prefix)
        write_private(self.folder / f"{name}.png", moment.picture)
        write_private(self.folder / f"{name}.json", _as_json(state))
        return {"id": name, "page": f"{name}.json", "screenshot": f"{name}.png"}

    def add_line(self, line: dict[str, Any]) -> None:
        if "target" in line:
            line = line | {"target": self._masked_target(line["target"])}
        path = self.folder / LINES_FILE
        path.touch(mode=0o600)
        with path.open("ab", buffering=0) as lines:
            lines.write(_as_json(line) + b"\n")

    def _claim_name(self, prefix: str) -> str:
        """Other processes may write to the same folder."""
        for number in itertools.count(self._next_numbers.get(prefix, 1)):
            try:
                os.close(os.open(self.folder / f"{prefix}-{number}.json", os.O_CREAT | os.O_EXCL, 0o600))
            except FileExistsError:
                continue
            self._next_numbers = {prefix: number + 1}
            break
        return f"{prefix}-{number}"

    def _asset(self, listing: PageResource, content: bytes | None) -> str:
        if content is not None:
            if listing.media_type.startswith("text/") or "svg" in listing.media_type:
                content = self._masked(content.decode(errors="replace")).encode()
            self._assets[listing] = hashlib.sha256(content).hexdigest()[:32]
            write_private(self.folder / "assets" / self._assets[listing], content)
        return self._assets.get(listing, "")

    def _masked_target(self, target: Any) -> Any:
        if not isinstance(target, dict):
            return self.secrets.mask(target)
        return {key: value if key == "role" else self._masked_target(value) for key, value in target.items()}

    def _masked_document(self, document: dict[str, Any]) -> dict[str, Any]:
        if self.secrets.values:
            document["base"] = self._masked(document["base"])
            document["sheets"] = list(map(self._masked, document["sheets"]))
            for node in document["nodes"]:
                if node.get("tag") in ("canvas", "video"):
                    node.pop("picture", None)
                for holder in (node.get("attributes", {}), *node.get("pins", {}).values()):
                    holder |= {name: self._masked(value) for name, value in holder.items()}
                node |= {key: self._masked(node[key]) for key in ("text", "value", "picture") if key in node}
        return document

    def _masked(self, text: str) -> str:
        masked = self.secrets.mask(text)
        return masked if MASK in text else masked.replace(MASK, _MASK_IN_CODE)


def _as_json(data: object) -> bytes:
    # A page can hold half of a surrogate pair.
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
