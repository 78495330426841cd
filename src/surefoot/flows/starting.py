"""From what a user asks for to a run that is ready to go: a flow, a batch, a resume or a login."""

import json
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from surefoot.flows import private_files, recipes
from surefoot.flows.batch.rows import RowsPlan, plan_rows
from surefoot.flows.flow import load_flow
from surefoot.flows.job import JournaledJob, RunHost
from surefoot.flows.language.source import Source
from surefoot.flows.plan import Plan
from surefoot.flows.planning import known_flow, make_plan, plan_run, ready
from surefoot.flows.recipes import Each, Recipe
from surefoot.flows.runner import FlowRun, new_run_state
from surefoot.flows.sites import load_site
from surefoot.flows.state.run_state import Delegate, Watcher
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.secrets import has_mask
from surefoot.vocabulary.settings import Settings

if TYPE_CHECKING:
    from surefoot.browser.chromium import Chromium

Given = Mapping[str, Any]


@dataclass(frozen=True)
class ReadyRun:
    """All has been checked that can be without a browser."""

    plan: Plan
    rows: RowsPlan | None = None
    again: bool = False
    resumes: str | None = None
    logs_in_by_hand: bool = False
    skip_rows: Collection[int] = ()
    """For a resumed batch: the rows that a person has given up."""

    def job(
        self,
        watcher: Watcher | None = None,
        delegate: Delegate | None = None,
        browser: "Chromium | None" = None,
        run_host: RunHost | None = None,
    ) -> JournaledJob:
        """In a browser of its own, unless it is given one or a host."""
        if self.rows:
            from surefoot.flows.batch.runner import Batch

            return Batch(
                self.rows,
                watcher,
                delegate,
                again=self.again,
                resumes=self.resumes,
                skip_rows=self.skip_rows,
                browser=browser,
                run_host=run_host,
            )
        run_state = new_run_state(self.plan, watcher, delegate)
        run_state.logs_in_by_hand = self.logs_in_by_hand
        run = FlowRun(self.plan, run_state, again=self.again, resumes=self.resumes, browser=browser)
        if run_host:
            run.run_host = run_host
            run_host.share_state(run_state)
        return run


def each_of(file: object, **options: Any) -> Each | None:
    """`None` counts as not given. Raises `Invalid`."""
    given = {name: value for name, value in options.items() if value is not False and value not in (None, (), [])}
    if file is None and given:
        raise Invalid(f'"{next(iter(given))}" is for a batch; name its rows with --each')
    try:
        return None if file is None else Each.model_validate({"file": file, **given})
    except ValidationError as error:
        raise Invalid(first_problem(error)[1]) from None


def start_run(path: Path, inputs: Given, settings: Given, *, each: Each | None = None, again: bool = False) -> ReadyRun:
    """Raises `Invalid`, as the others here do."""
    if each and each.skip_sent and again:
        raise Invalid("--skip-sent leaves out the rows that --again would send; give only one")
    if each and each.concurrency > 1 and settings.get("profile"):
        raise Invalid("a profile serves one row at a time; leave out --concurrency, or use --storage-state")
    if each:
        rows = plan_rows(path, each, inputs, settings)
        return ReadyRun(rows.plan, rows, again)
    return ReadyRun(plan_run(path, inputs, settings), again=again)


def start_resume(
    run: str,
    inputs: Given,
    settings: Given,
    *,
    file: Path | None = None,
    skip_rows: Collection[int] = (),
    skip_sent: bool = False,
) -> ReadyRun:
    """The flow and the rows are read afresh, the rows from `file` if it is given. Secrets must be given again."""
    from surefoot.journal.journal import Journal

    given = {name: value for name, value in settings.items() if value is not None}
    with closing(Journal(Settings.load(**given).home)) as journal:
        origin = journal.origin(run)
        origin = journal.origin(origin.batch) if origin.batch else origin
        errors = [origin.error, *(row.error for row in journal.rows(origin.run))]
    # A login that was waited for has no step; `surefoot login` sees to that.
    needs_person = any(error and error.reason == "needs_person" and error.step for error in errors)
    if origin.turn:
        raise Invalid(f"run {origin.run} belongs to the service; resume it in the console, or through its API")
    if origin.status == "running":
        raise Invalid(f"run {origin.run} is still going in another process")
    if origin.closed_at:
        raise Invalid(f"run {origin.run} was closed; start a new run")
    if origin.recipe is None:
        raise Invalid(f"run {origin.run} was not a run of a flow file, so it cannot be resumed")
    if origin.recipe["version"] > recipes.VERSION:
        raise Invalid(f"run {origin.run} was started by a newer Surefoot; upgrade to resume it")
    recipe = Recipe.model_validate(origin.recipe)
    given = recipe.settings | ({"headed": True} if needs_person and "cdp" not in given else {}) | given
    given |= {"dry_run": True} if recipe.settings.get("dry_run") else {}
    for name in recipe.withheld:
        if getattr(Settings.load(**given), name) is None:
            raise Invalid(f"run {origin.run} had the setting {name}, which is not stored; give it again")
    declared = load_flow(recipe.flow).inputs
    kept = {name: value for name, value in origin.inputs.items() if name in declared and name not in inputs}
    if garbled := [name for name, value in kept.items() if has_mask(value)]:
        raise Invalid(f'input "{garbled[0]}" held a secret, so it was not stored; give it again')
    if recipe.each:
        each = recipe.each.model_copy(
            update={"file": file or recipe.each.file, "skip_sent": skip_sent or recipe.each.skip_sent}
        )
        rows = plan_rows(recipe.flow, each, inputs, given, started=recipe.started, defaults=kept)
        return ReadyRun(rows.plan, rows, origin.again, origin.run, skip_rows=skip_rows)
    if file or skip_rows or skip_sent:
        raise Invalid(f"run {origin.run} is not a batch, so it has no rows")
    plan = make_plan(known_flow(recipe.flow), kept | dict(inputs), given, started=recipe.started)
    return ReadyRun(ready(plan), resumes=origin.run)


def close_run(run: str, settings: Given) -> str:
    """Gives it up: it sends nothing, can no longer be resumed, and holds no other run back. Gives its id."""
    from surefoot.journal.journal import Journal

    home = Settings.load(**settings).home
    with closing(Journal(home)) as journal:
        members = journal.close_run(run)
    for member in members:
        private_files.remove_state(private_files.checkpoint_path(home, member))
    return members[0]


def start_login(path: Path, inputs: Given, settings: Given) -> ReadyRun:
    """A run that only opens the site, for a person to log in."""
    site = load_site(path)
    if site.logged_in is None:
        raise site.document.error((), 'the site needs "logged_in", to tell when the login is done')
    text = json.dumps({"name": f"Log in to {site.name}", "sites": [path.name], "steps": [{"open": site.name}]})
    named = {name if "." in name else f"{site.name}.{name}": value for name, value in inputs.items()}
    plan = make_plan(load_flow(Source(str(path), text)), named, {**settings, "headed": True})
    if plan.settings.cdp and plan.settings.allow is None:
        raise Invalid("an attached browser's own profile keeps its logins itself; leave cdp out, or add allow")
    return ReadyRun(ready(plan), logs_in_by_hand=True)
