"""A paused run, driven by a scripted author and judged by what the server recorded."""

import pytest

from surefoot.flows.state.run_state import Watcher

pytestmark = pytest.mark.shared_tab

PAGE = """<script>record('load')</script><label>Name <input id=who></label>
<button onclick="more.hidden = !more.hidden">Options</button><p id=more hidden><label>Note <input id=note></label></p>
<button onclick="send()">Save order</button><a href=# onclick="send()">Blue</a>
<script>const send = () => fetch(`/reply?event=saved ${who.value}${note.value}`, {method: 'PUT'})</script>"""
FLOW = """
    timeout: 1s
    stages:
      enter:
        steps:
          - open: $SITE
          - {set: {who: Ann}}
          - {fill: Name, value: "{{ who }}"}
          - {fill: Note, value: "!"}
          - click: Save order
"""
OPENED = FLOW.replace("- {fill: Note", "- click: Options\n          - {fill: Note")


class Author(Watcher):
    """A command is a line to type, a flow to save, or something to await."""

    is_debugging = True

    def __init__(self, run, *commands):
        self._run, self._commands, self.told, self.failures = run, list(commands), [], []
        run.watcher = self

    def paused(self, status, failure):
        self.failures.append(failure)

    def tell(self, text):
        self.told.append(text)

    async def next_command(self):
        while self._commands and (callable(self._commands[0]) or "steps:" in self._commands[0]):
            command = self._commands.pop(0)
            await command() if callable(command) else self._run.write(command)
        return self._commands.pop(0) if self._commands else None


@pytest.fixture(autouse=True)
def page(site):
    site.page(PAGE)


@pytest.mark.parametrize(
    ("commands", "events"),
    [
        ([OPENED, "continue"], ["saved Ann!"]),
        (["click: Options", "click: Save order", OPENED, "continue"], ["saved Ann!"]),
        (['{fill: Name, value: "{{ who }}e"}', OPENED, "continue"], ["load", "saved Ann!"]),
        ([OPENED.replace("Ann", "Bob"), "continue"], ["load", "saved Bob!"]),
        (["click: Options", "here"], ["saved Ann!"]),
        (["{click: Save order, irreversible: true}", "steps: [", "continue", OPENED, "continue"], ["saved Ann!"]),
        (["click: Blue", "here", OPENED, "continue"], ["load", "saved Ann!"]),
    ],
)
def test_it_goes_on_from_the_corrected_file_and_sends_once(run, site, commands, events):
    Author(run, *commands)
    assert (run(FLOW).status, site.events) == ("ok", ["load", *events])


def test_tried_steps_are_journalled_and_quitting_keeps_the_failure(run, site, journal):
    author = Author(run, "{read: Name, as: seen}", "look", "clik: x", "{goto: enter}", "quit")
    result = run(FLOW)
    assert (result.status, result.error, site.events) == ("failed", author.failures[0], ["load"])
    assert author.told[1] == "Ann" and "Save order" in author.told[2] and 'did you mean "click"' in author.told[3]
    assert [step.result.step for step in journal.details(result.run).steps if step.result.stage == "tried"] == [
        'read "Name"'
    ]


@pytest.mark.parametrize(("command", "loads"), [("continue", 0), ("{fill: Name, value: x}", 1)])
def test_a_loop_goes_on_in_the_pass_that_failed(run, site, command, loads):
    flow = """
        timeout: 1s
        steps:
          - for_each: [Ann, Bob, Cy]
            steps:
              - open: $SITE
              - {fill: Name, value: "{{ item }}"}
              - {hover: Missing, when: "{{ item == 'Bob' }}"}
              - click: Save order
    """
    Author(run, flow.replace("Missing", "Options"), command, "continue")
    assert run(flow).status == "ok"
    assert site.events == ["load", "saved Ann", "load", *["load"] * loads, "saved Bob", "load", "saved Cy"]


def test_a_write_before_the_failure_is_not_sent_again(run, site):
    flow = "timeout: 1s\nsteps: [open: $SITE, click: Save order, hover: Missing]"
    moved = "timeout: 1s\nsteps: [open: $SITE, hover: Name, click: Save order, hover: Options]"
    author = Author(run, flow.replace("click: Save order, ", ""), "continue", moved, "continue")
    assert (run(flow).status, site.events.count("saved")) == ("ok", 1)
    assert "a step that it sent is no longer in the flow" in author.told[1]


@pytest.mark.parametrize("keys", ["expect: Thanks", "expect: Thanks, irreversible: true"])
def test_a_failed_step_that_has_sent_is_not_taken_again(run, site, keys):
    flow = f"timeout: 1s\nsteps: [open: $SITE, {{click: Save order, {keys}}}]"
    author = Author(run, "timeout: 1s\nsteps: [open: $SITE, click: Blue]", "continue", "here")
    assert run(flow).status != "ok"
    assert (site.events, len(author.failures)) == (["load", "saved"], 1)


@pytest.mark.parametrize("by_hand", [lambda page: page.fill("#who", "Eve"), lambda page: page.reload()])
def test_a_page_that_was_worked_in_by_hand_is_not_kept(run, site, warm_browser, by_hand):
    def shown():
        contexts = warm_browser.chromium._browser.contexts
        return next(page for each in contexts for page in each.pages if page.url.startswith(site.url))

    author = Author(run, lambda: by_hand(shown()), OPENED, "continue")
    assert (run(FLOW).status, site.events[-2:]) == ("ok", ["load", "saved Ann!"])
    assert author.told[-1] == "going on from the last checkpoint"


def test_a_tried_steps_late_write_does_not_stop_those_of_the_flow(run, site):
    site.page(PAGE + "<button onclick='setTimeout(send, 2300)'>Red</button>")
    flow = "timeout: 1s\nsteps: [{open: $SITE}, %s{click: Save order}]"
    waiting = flow % "{click: Red}, {expect: Never, timeout: 3s}, "
    Author(run, "click: Red", waiting, "continue", flow % "{click: Red}, ", "continue", flow % "", "continue")
    assert (run(flow % "{click: Rd}, ").status, site.events.count("saved")) == ("ok", 1)
