"""What `surefoot heal` prints: the diff on standard output, and all else on standard error."""

from surefoot.cli.output.terminal import one_line, say, say_aside, say_json
from surefoot.flows.healing.patches import Patch, Patches

_FACTS = ("file", "line", "was", "now", "by", "state", "evidence", "run", "problem")


def print_heals(patches: Patches, *, applied: bool, as_json: bool) -> None:
    if as_json:
        heals = [
            {fact: getattr(each, fact) for fact in _FACTS} | {"in_diff": each in patches.included}
            for each in patches.all
        ]
        say_json({"status": "ok", "heals": heals, "diff": patches.diff, "applied": applied, "error": None})
        return
    for patch in patches.all:
        say_aside(
            one_line(f"{patch.file}:{patch.line}: {patch.was} is now {patch.now} (by {patch.by}; {patch.evidence})")
        )
        if patch not in patches.included:
            say_aside(f"  left out: {_why_left_out(patch)}")
    if patches.included:
        say(patches.diff.rstrip("\n"))
        say_aside("Written." if applied else "Add --apply to write this.")
    elif not patches.all:
        say_aside("No run of this flow has left a heal.")


def _why_left_out(patch: Patch) -> str:
    if patch.problem:
        return f"{patch.problem}; change it by hand"
    why = f"it did not do what it should in run {patch.run}" if patch.state == "dropped" else "it has not been tried"
    return f"{why}; if it is right, add --approve"
