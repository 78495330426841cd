import pytest

pytestmark = pytest.mark.shared_tab

NEXT = """<p role=status>Page 1</p><button onclick="record('next'); at.textContent = 'Page ' + ++n; this.hidden = n == 3">Next</button>
<script>let n = 1; const at = document.querySelector('p')</script>"""
PAGING = """
    stages:
      start:
        steps: [open: $SITE/, set: {seen: ""}]
      page:
        max_visits: %d
        steps:
          - {read: {role: status}, as: title}
          - set: {seen: "{{ seen }}{{ title[-1] }}"}
          - {goto: end, when: {no_text: Next}}
          - click: Next
        next: page
"""


def test_a_stage_can_lead_back_to_itself(site, run, journal):
    site.page(NEXT)
    result = run(PAGING % 3)
    assert (result.error, result.outputs["seen"], site.events) == (None, "123", ["next", "next"])
    assert [step.result.stage for step in journal.details("last").steps[:3]] == ["start", "start", "page"]


def test_a_cycle_is_bounded(site, run):
    site.page(NEXT)
    error = run(PAGING % 2).error
    assert (error.reason, error.line) == ("blocked", 4)
    assert "more than 2 times" in error.message


def test_a_stage_does_not_start_on_the_wrong_page(site, run):
    site.page("""<h1>Drafts</h1><button onclick="record('deleted')">Delete</button>""")
    result = run("""
        timeout: 2s
        stages:
          start: {steps: [{open: $SITE/, timeout: 20s}]}
          clear:
            entry: Trash
            steps: [click: Delete]
    """)
    assert (result.error.reason, result.error.line, site.events) == ("unexpected", 5, [])
    assert 'not where the stage "clear" starts' in result.error.message


def test_a_stage_has_a_time_limit_of_its_own(site, run):
    site.page("<p>Working")
    result = run("""
        stages:
          start: {steps: [open: $SITE/]}
          wait: {time_limit: 500ms, steps: [{expect: Done, timeout: 2m}]}
    """)
    assert result.error.reason == "timeout"
    assert 'the stage "wait" did not finish within its time limit of 0.5 s' in result.error.message


FLAKY = """<label>Filter <input onchange="record('filter ' + this.value)"></label>
<button onclick="record('export ' + document.querySelector('input').value); if ((sessionStorage.n = +(sessionStorage.n ?? 0) + 1) > %d) out.textContent = 'Exported'">Export</button><p id=out>"""
RETRYING = """
    stages:
      filter: {steps: [open: $SITE/, {fill: Filter, value: paid}]}
      export:
        retries: 1
        %s
        steps: [{click: Export, expect: Exported, timeout: 1s}]
"""


@pytest.mark.fresh
def test_a_retry_goes_back_far_enough_to_redo_what_the_page_held(site, run):
    site.page(FLAKY % 1)
    assert run(RETRYING % "").error is None
    assert site.events == ["filter paid", "export paid", "filter paid", "export paid"]


@pytest.mark.fresh
def test_a_retry_stays_on_a_page_that_still_shows_the_entry_and_is_bounded(site, run):
    site.page(FLAKY % 5)
    assert run(RETRYING % "entry: Filter").error.reason == "unexpected"
    assert site.events == ["filter paid", "export paid", "export paid"]


def test_a_lost_run_falls_back_once(site, run):
    site.page("""<a href="/work?event=went">Work</a>""")
    site.page("<h1>Maintenance</h1>", "/work")
    result = run("""
        fallback: home
        stages:
          home: {steps: [open: $SITE/, click: Work]}
          work: {steps: [{click: Start, timeout: 300ms}]}
    """)
    assert (result.error.reason, site.events) == ("not_found", ["went", "went"])


BRANCHING = """
    steps:
      - open: $SITE/
      - click: Search
      - branch:
          - if: No results
            steps: [set: {found: nothing}]
          - if: 1 result
            steps: [set: {found: one}]
        timeout: %s
        %s
"""


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("setTimeout(() => out.textContent = '1 result', 2400)", "one"),
        ("out.textContent = 'No results'; setTimeout(() => out.textContent = '', 400)", "nothing"),
    ],
    ids=["late", "toast"],
)
def test_a_branch_takes_the_state_that_appears(site, run, script, found):
    site.page(f'<button onclick="{script}">Search</button><p id=out>')
    assert run(BRANCHING % ("20s", "")).outputs == {"found": found}


def test_a_branch_that_sees_nothing_fails_unless_it_has_an_otherwise(site, run):
    site.page("<button>Search</button>")
    error = run(BRANCHING % ("300ms", "")).error
    assert (error.reason, error.step, error.screenshot.exists()) == ("unexpected", 3, True)
    assert run(BRANCHING % ("300ms", "otherwise: [set: {found: neither}]")).outputs == {"found": "neither"}


def test_when_takes_a_truth_or_a_condition_and_never_guesses(site, run):
    site.page("""<p>Open</p><button onclick="record('a')">A</button><button onclick="record('b')">B</button>""")
    result = run("""
        inputs: {urgent: {default: "no"}}
        steps:
          - open: $SITE/
          - {click: A, when: Open}
          - {click: B, when: Closed}
          - {upload: B, file: "{{ urgent }}", when: "{{ urgent == 'yes' }}"}
          - {click: B, when: "{{ urgent }}"}
    """)
    assert (site.events, result.error.step, result.error.line) == (["a"], 5, 7)
    assert "must give true or false" in result.error.message


def test_a_loop_runs_a_sub_flow_for_each_row_and_gathers_the_outputs(site, run):
    rows = "".join(
        f"""<tr><td>{n}<td><button onclick="record('{n}'); out.textContent = 'Due {n[1]}0'">Open</button>"""
        for n in ("A1", "A2")
    )
    site.page(f"<h1>Orders</h1><table><tr><th>Number<th>Action{rows}</table><p id=out role=status>")
    run.write(
        """
        inputs: {number: {}}
        steps:
          - click: {name: Open, within: "{{ number }}"}
          - {read: {role: status}, pattern: '\\d+', as: due}
        """,
        "look.yaml",
    )
    result = run("""
        steps:
          - open: $SITE/
          - {table: Orders, as: rows}
          - for_each: "{{ rows }}"
            item: order
            as: seen
            steps:
              - {run: look.yaml, with: {number: "{{ order.Number }}"}, as: look}
          - set: {sum: "{{ seen | map(attribute='look.due') | sum }}"}
    """)
    assert (result.error, site.events, result.outputs["sum"]) == (None, ["A1", "A2"], 30)


def test_a_failure_in_a_sub_flow_points_into_its_file(site, run):
    site.page("<p>Empty")
    inner = run.write("timeout: 300ms\nsteps:\n- click: Missing", "inner.yaml")
    error = run("timeout: 20s\nsteps: [open: $SITE/, run: inner.yaml]").error
    assert (error.reason, error.file, error.line) == ("not_found", str(inner), 3)


SURVEY = """<dialog id=survey><p>How are we doing?</p><button onclick="record('later'); survey.close()">Later</button></dialog>"""
HANDLING = """
    interruptions:
      - if: How are we doing?
        steps: [click: Later]
    steps:
      - open: $SITE/
"""


def test_an_interruption_is_handled_before_a_step_and_while_one_waits(site, run):
    site.page(
        SURVEY
        + """<button onclick="record('one'); setTimeout(() => survey.showModal(), 2400)">One</button>
        <button id=two disabled onclick="record('two')">Two</button>
        <script>survey.showModal(); let n = 0; survey.onclose = () => two.disabled = ++n < 2</script>"""
    )
    result = run(HANDLING + "      - click: One\n      - click: Two")
    assert (result.error, site.events) == (None, ["later", "one", "later", "two"])


def test_an_interruption_in_the_middle_of_paging_loses_no_rows(site, run):
    site.page(
        SURVEY
        + """<h1>Orders</h1><table><tr><th>Number<th>State<tr><td id=cell>1<td>Open</table>
        <button onclick="if (++cell.textContent == 2) survey.showModal(); this.disabled = cell.textContent == 3">Next</button>"""
    )
    result = run(HANDLING + "      - {table: Orders, next: Next, as: rows}")
    assert [row["Number"] for row in result.outputs["rows"]] == ["1", "2", "3"]


def test_an_interruption_that_will_not_go_fails_the_run(site, run):
    site.page("<p>How are we doing?</p><button>Later</button><button onclick=\"record('go')\">Go</button>")
    error = run(HANDLING + "      - click: Go").error
    assert ("is still there after its steps" in error.message, site.events) == (True, [])


def test_a_retry_loads_a_single_page_application_afresh(site, run):
    site.page("""<script>record('loaded')</script><p>Orders""")
    run("stages: {a: {retries: 1, steps: [open: '$SITE/#/orders', {click: Export, timeout: 300ms}]}}")
    assert site.events == ["loaded", "loaded"]


def test_a_retry_of_the_next_stage_does_not_hide_a_field_that_lost_its_value(site, run):
    site.page("""<label>Code <input onblur="this.value = ''"></label>""")
    result = run("""
        stages:
          a: {steps: [open: $SITE/, {fill: Code, value: A}]}
          b: {retries: 1, steps: [open: $SITE/]}
    """)
    assert (result.error.reason, result.error.line) == ("rejected", 2)


LATER_STAGES = """
    stages:
      find: {steps: [open: "$SITE/reply?event=find&body=A17", {read: {css: pre}, as: order}]}
      ship: {steps: [open: "$SITE/reply?event=ship-{{ order }}"]}
      report: {steps: [open: "$SITE/reply?event=report&body=Done"]}
      close: {steps: [expect: Done]}
"""


def test_a_run_can_start_at_a_stage(run, site):
    assert (run(LATER_STAGES, stage="report").status, site.events) == ("ok", ["report"])


@pytest.mark.parametrize(
    ("stage", "said"),
    [
        ("ship", '3: "order" comes from the stage "find", which a start at "ship" skips'),
        ("close", "needs the page that an earlier one leaves"),
        ("reprot", 'did you mean "report"'),
    ],
)
def test_a_start_that_cannot_work_is_invalid(problem, stage, said):
    assert said in problem(LATER_STAGES.replace("$SITE", "http://shop.test"), stage=stage)
