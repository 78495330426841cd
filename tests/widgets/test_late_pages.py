"""Controls that are drawn before they work."""

from support.sessions import BRIEF, refused

FORM = "<label>Name <input id=f></label><button id=b type=button>Create</button>"


def test_input_waits_for_the_script_that_brings_the_form_to_life(visit, site):
    site.file("app.js", "let name = ''; f.oninput = () => name = f.value; b.onclick = () => record(name)")
    session = visit(f"<div id=root>{FORM}</div><script async src='/app.js?ms=4000'></script>")
    with refused("timeout", "app.js"):
        session.click("Create", timeout=0.1)
    session.fill("Name", "Harbour")
    session.click("Create")
    assert site.events == ["Harbour"]


def test_a_slow_script_holds_up_no_control_that_works_without_it(visit, site):
    session = visit(f"""<div>{FORM}</div><div><button onclick="record('own')">Own</button></div>
      <script>document.addEventListener('click', event => event.target == b && record(f.value))</script>
      <script async src='$OTHER/reply?ms=60000'></script><script async src='/reply?ms=60000'></script>""")
    session.fill("Name", "Harbour", timeout=2)
    session.click("Create", timeout=2)
    session.click("Own", timeout=2)
    assert site.events == ["Harbour", "own"]


def test_options_that_come_late_are_awaited(visit, site):
    session = visit("""<label>Depot <select id=f onchange='record(value)'><option>Loading…</select></label>
      <button onclick="setTimeout(() => f.innerHTML = '<option>Hull<option>York', 2300)">Load</button>""")
    with refused("rejected", "Loading…"):
        session.select("Depot", "York", timeout=BRIEF)
    session.click("Load")
    session.select("Depot", "York")
    assert site.events == ["York"]
