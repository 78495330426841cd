"""Encrypts the defaults of secret inputs where they stand in a flow's text, which is stored, shown and unpacked."""

from collections.abc import Iterator

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from surefoot.flows.language.document import Document, Place
from surefoot.flows.language.inputs import SEALED, Input
from surefoot.journal.vault import Vault


def with_sealed_defaults(document: Document, vault: Vault) -> str | None:
    """The text of a flow or site file that has been checked; None if it has no such default in clear."""
    text, defaults = document.source.text, dict(_secret_defaults(document))
    if not defaults:
        return None
    root = YAML(typ="safe", pure=True).compose(text)
    spans = {}
    for place, default in defaults.items():
        node = _node_at(root, place)
        if not isinstance(node, ScalarNode) or node.anchor:
            raise document.error(place, "a secret's default is encrypted when published, so it cannot have an anchor")
        spans[node.start_mark.index, node.end_mark.index] = default
    for (start, end), default in sorted(spans.items(), reverse=True):
        # A block of text ends with the line break that the next key needs.
        end = start + len(text[start:end].rstrip())
        text = f'{text[:start]}"{SEALED}{vault.seal_as_text(default)}"{text[end:]}'
    return text


def _secret_defaults(document: Document) -> Iterator[tuple[Place, str]]:
    owners: dict[Place, dict[str, dict[str, object]]] = {(): document.data}
    owners |= {("groups", name): group for name, group in (document.data.get("groups") or {}).items()}
    for place, owner in owners.items():
        for name, written in (owner.get("inputs") or {}).items():
            spec = Input.model_validate(written)
            if spec.secret and spec.default and not spec.default.startswith(SEALED):
                yield (*place, "inputs", name, "default"), spec.default


def _node_at(node: Node, place: Place) -> Node | None:
    if not place:
        return node
    entries: dict[object, Node] = {key.value: value for key, value in node.value}
    if place[0] in entries:
        return _node_at(entries[place[0]], place[1:])
    merged = entries.get("<<")
    bases = [merged] if isinstance(merged, MappingNode) else merged.value if merged else []
    return next(filter(None, (_node_at(base, place) for base in bases)), None)
