"""The passwords and codes of a recording: the inputs that stand for them, and the mask that keeps them out of it."""

from collections.abc import Sequence

from surefoot.recording.moves import Move
from surefoot.text.secret_words import mentions_secret_or_code
from surefoot.vocabulary.secrets import Secrets


class RecordedSecrets:
    def __init__(self, moves: Sequence[Move]) -> None:
        """`moves` are all of them, since a mistyped password says much about the right one."""
        self.secrets = Secrets()
        self._kinds: dict[str, str] = {}
        self._names: dict[str, str] = {}
        for move in moves:
            for value, kind in _secrets_in(move):
                self._kinds.setdefault(value, kind)
                # A word that the site showed anyway, such as "admin", cannot be kept out of addresses and names.
                seen = f"{move.before.url} {move.before.visible_text.text}".casefold()
                if len(value) > 3 and not (value.isalpha() and value.casefold() in seen):
                    self.secrets.add(value)

    def name_for(self, value: str) -> str | None:
        """The secret input that stands for a typed value, if it is or holds a secret."""
        kind = self._kinds.get(value) or ("secret" if self.secrets.mask(value) != value else None)
        if kind and value not in self._names:
            count = sum(name.partition("_")[0] == kind for name in self._names.values())
            self._names[value] = f"{kind}_{count + 1}" if count else kind
        return self._names.get(value)


def _secrets_in(move: Move) -> list[tuple[str, str]]:
    found = [(value, move.secret) for value in move.value if move.secret and move.verb == "fill"]
    if move.effects.answer and any(mentions_secret_or_code(dialog.message) for dialog in move.effects.dialogs):
        found.append((move.effects.answer, "password"))
    return [(value, kind) for value, kind in found if value]
