"""Ten fields of a Django admin form, with the state back after each, and then Save."""

from benchmarks.speed.processes import Failed
from benchmarks.speed.report import Target, print_table, ratio
from benchmarks.speed.tools import PlaywrightMcp, Surefoot, SurefootMcp
from benchmarks.speed.tools.base import Action, Tool, timing
from benchmarks.speed.tools.libraries import PlaywrightTyping
from benchmarks.speed.turns import Bench, Rounds, Sample, require
from benchmarks.tokens import count_tokens

_STEPS = (
    Action("fill", "textbox", "Company:", "Alder Foods"),
    Action("fill", "textbox", "Contact:", "Mei Larsen"),
    Action("fill", "textbox", "Email:", "mei@alder.test"),
    Action("fill", "textbox", "Phone:", "555-0142"),
    Action("fill", "textbox", "Street:", "12 Quay Road"),
    Action("fill", "textbox", "City:", "Bergen"),
    Action("fill", "textbox", "Postcode:", "N-5003"),
    Action("select", "combobox", "Terms:", "Net 30"),
    Action("check", "checkbox", "Approved"),
    Action("fill", "textbox", "Note:", "Delivers on Mondays"),
)
_SAVE = Action("click", "button", "Save", leads_to="was added successfully")
_COLUMNS = ", ".join(step.name.rstrip(":") for step in _STEPS)
_RECORD = tuple(step.value or True for step in _STEPS)


def ten_steps(bench: Bench) -> list[Target]:
    url = bench.sites.admin("supplier/add/")
    bench.stop_all()

    def turn(tool: Tool) -> Sample:
        bench.sites.query("delete from shop_supplier")
        bench.sites.load(tool, url)
        view = tool.view("fill").text
        answers = [tool.act(step, view) for step in _STEPS]
        saved = tool.act(_SAVE, view)
        for step, answer in zip(_STEPS, answers, strict=True):
            require(step.value or "checked", answer.text)
        require(_SAVE.leads_to, saved.text)
        if (records := bench.sites.query(f"select {_COLUMNS} from shop_supplier")) != [_RECORD]:
            raise Failed(f"the server recorded {records}")
        tokens = count_tokens([view, *(answer.text for answer in answers), saved.text])
        times = timing(answers[0].timing["began"], answers[-1].ended)
        # Without the moments between the steps, in which a ref is picked.
        times["ms"] = sum(answer.seconds for answer in answers) * 1000
        return times | {"save": saved.seconds * 1000, "steps": sum(tokens[1:-1]), "tokens": sum(tokens)}

    def cells(name: str) -> tuple[str, ...]:
        times = results.shown(name, "ms"), results.shown(name, "save")
        return *times, results.shown(name, "steps", ""), results.shown(name, "tokens", "")

    def compared(claim: str, ours: str, key: str, theirs: list[str], limit: float | None) -> Target:
        unit = "ms" if key == "ms" else "tokens"
        return ratio(f"Ten-step form: {claim}", results.median(ours, key), results.medians(key, theirs), limit, unit)

    title = "Ten-step form, state after each step"
    results = bench.take_turns(title, bench.tools(PlaywrightTyping), Rounds(15, 2), turn, once=["steps", "tokens"])
    head = ("tool", "rounds", "ten steps", "then Save", "tokens of the ten", "with the first view and Save")
    print_table(title, head, results.rows(cells))
    return [
        compared("time to Playwright's, typing and checking", Surefoot.name, "ms", [PlaywrightTyping.name], 1 / 2),
        compared("time to Playwright MCP's", Surefoot.name, "ms", [PlaywrightMcp.name], 1 / 2),
        compared("time over MCP to Playwright MCP's", SurefootMcp.name, "ms", [PlaywrightMcp.name], 1 / 2),
        compared("tokens of the ten steps to the fewest", Surefoot.name, "steps", results.peers, 1 / 4),
        compared("tokens with the first view and Save to the fewest", Surefoot.name, "tokens", results.peers, 1 / 4),
    ]
