"""Serves an outside agent's calls, one at a time, whether they come by MCP or from a shell."""

import asyncio
import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from surefoot.agent.guarded_executor import Ask, GuardedExecutor
from surefoot.api import delegate
from surefoot.authoring.saving import save_flow
from surefoot.flows.flow import load_flow
from surefoot.flows.starting import start_run
from surefoot.mcp import calls
from surefoot.mcp.browser import ManagedBrowser
from surefoot.mcp.call_history import CallHistory, PastCall
from surefoot.mcp.formatting import as_data, changes_of, format_failure, format_run, format_steps
from surefoot.mcp.saved_flows import ApprovingWatcher, SavedFlows, action_of, inputs_for, steps_to_approve
from surefoot.page.view.budget import DEFAULT_BUDGET, tokens
from surefoot.policy.approval import Approvals, NotApproved
from surefoot.policy.bounds import Bounds
from surefoot.policy.policy import Policy
from surefoot.policy.repeats import SentWrites
from surefoot.vocabulary.base import UnknownKey, first_problem
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.reasons import Reason
from surefoot.vocabulary.results import Status
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.targets import quoted

_WAIVER = "The user cannot be asked from here, and can waive approval by starting Surefoot with --yes."
_STATUS_OF_REASON: dict[str, Status] = {"invalid": "invalid", "needs_person": "waiting"}


@dataclass(frozen=True)
class ToolReply:
    text: str
    status: Status = "ok"
    picture: Path | None = None
    caption: str = ""
    """What goes with the picture, in place of the text."""


class Dispatcher:
    def __init__(self, settings: Settings, policy: Policy, flows: Path) -> None:
        self.policy = policy
        self._settings, self._flows = settings, SavedFlows(flows)
        self._approvals, self._sent = Approvals(policy, None), SentWrites()
        self._browser, self._history = ManagedBrowser(settings, self._approvals, self._sent), CallHistory(self._sent)
        self._secrets = Secrets(secret.value for secret in policy.secrets.values())
        self._saved: dict[Path, str] = {}
        self._one_at_a_time = asyncio.Lock()

    @property
    def is_open(self) -> bool:
        return self._browser.is_open

    async def serve(self, name: str, arguments: object, ask: Ask | None, *, save_to: Path | None = None) -> ToolReply:
        """`ask` reaches the user, if anything does. Every refusal is a reply."""
        self._history.on_arrival()
        given = dict(arguments) if isinstance(arguments, dict) else {}
        call = PastCall(name, {key: value for key, value in given.items() if key != "again"})
        async with self._one_at_a_time:
            again = given.get("again") in (True, "true")
            if not again and (earlier := self._history.repeated_by(call)):
                return _reply_to_repeat(earlier)
            self._approvals.ask = ask
            self._history.begin(call, again=again)
            try:
                reply = await self._reply(name, arguments, save_to)
                call.reply, call.is_ok = reply.text, reply.status == "ok"
            except asyncio.CancelledError:
                call.is_abandoned = True
                raise
            finally:
                # What a page sends between calls can be put to nobody.
                self._approvals.ask = None
                self._history.end(call)
            notes = self._history.notes_for(call)
            return replace(reply, text=reply.text + notes, caption=reply.caption and reply.caption + notes)

    def on_delivered(self) -> None:
        """For a transport that knows that the caller was still there to get the latest reply."""
        self._history.on_delivered()

    async def _reply(self, name: str, arguments: object, save_to: Path | None) -> ToolReply:
        try:
            if name not in calls.CALLS:
                raise Invalid(str(UnknownKey(name, calls.CALLS, "tool")))
            return await self._answer(calls.CALLS[name].model_validate(arguments), save_to)
        except ValidationError as error:
            refusal = Refusal("invalid", first_problem(error)[1])
        except (Invalid, OSError) as error:
            refusal = Refusal("invalid", str(error))
        except Refusal as refused:
            refusal = refused
        advice = f". {_WAIVER}" if isinstance(refusal, NotApproved) and refusal.reason == "needs_person" else ""
        text = self._secrets.mask(f"{refusal.reason}: {refusal.message}{advice}")
        return ToolReply(text, _STATUS_OF_REASON.get(refusal.reason, "failed"))

    async def _answer(self, call: object, save_to: Path | None) -> ToolReply:
        match call:
            case calls.ActCall():
                return await self._act(call)
            case calls.LookCall():
                view = await self._browser.bench.look(within=call.within, page=call.page, query=call.query)
                return ToolReply(as_data(view.text))
            case calls.ScreenshotCall():
                glimpse = await self._browser.bench.screenshot(within=call.within, marks=call.marks)
                caption = "\n".join([glimpse.caption, *([as_data(glimpse.picture.legend)] if call.marks else [])])
                text = f"{glimpse.path}\n{caption}" if call.marks else str(glimpse.path)
                return ToolReply(text, picture=glimpse.path, caption=caption)
            case calls.SaveCall():
                return self._save(call, save_to or self._flows.new_path(call.name))
            case calls.FlowsCall():
                return ToolReply(self._flows.listing())
            case calls.RunCall():
                return await self._run(call)
            case _:
                return await self._close()

    async def _act(self, call: calls.ActCall) -> ToolReply:
        bench = await self._browser.started()
        taken_before = len(bench.trail)
        if call.again:
            bench.stated.forget_sent()
        results = await bench.act(call.steps)
        views = changes_of([each for each in bench.trail[taken_before:] if not each.inner])
        taken = [each for each in bench.trail[taken_before:] if each.place is None]
        if len(views) > 1 and sum(map(tokens, views)) > DEFAULT_BUDGET:
            # The page as it is now says more than that many changes do.
            with contextlib.suppress(Refusal):
                views = [(await bench.look()).text]
        verbs = [each.step.verb for each in taken]
        text, last = format_steps(results, verbs, len(call.steps), views, self._browser.folder), results[-1]
        if last.error is None:
            return ToolReply(text, last.status)
        status = _STATUS_OF_REASON.get(last.error.reason, "failed") if last.status == "failed" else last.status
        return ToolReply(text + _advice(last.error.reason, bench), status)

    def _save(self, call: calls.SaveCall, path: Path) -> ToolReply:
        bench = self._browser.bench
        # Only what this browser saved, and nobody has edited since, may be saved over.
        is_own = path in self._saved and path.is_file() and path.read_bytes() == self._saved[path].encode()
        name, task = bench.secrets.mask((call.name, call.description))
        inputs = bench.secrets.mask_values(call.inputs)
        saved = save_flow(bench.trail, path, name=name, task=task, inputs=inputs, replace=is_own)
        self._saved[path] = saved.text
        advice = ["note: if the user named it, save again with their request as the task, or name it as an input"]
        lines = [f"{'Replaced' if is_own else 'Saved'} {path}", *(f"note: {note}" for note in saved.notes)]
        return ToolReply("\n".join([*lines, *(advice if saved.required else ()), as_data(saved.text.rstrip())]))

    async def _run(self, call: calls.RunCall) -> ToolReply:
        if self.policy.read_only:
            raise Refusal("blocked", "flows are not run in read-only mode")
        path = self._flows.path_of(call.name)
        flow, bounds = load_flow(path), Bounds(self.policy)
        bounds.start_at("", self._settings.allow)
        values = inputs_for(flow, call.inputs, bounds)
        risky = steps_to_approve(flow, values, bounds)
        if risky and not self.policy.waive_approval:
            shown = [
                f"  {name}: {quoted(values[name][:200])}"
                for name, spec in flow.routine.inputs.items()
                if not spec.secret
            ]
            head = f"Run the flow {quoted(flow.name)}? These steps may be irreversible:"
            question = "\n".join([head, *(f"  {quoted(step)}" for step in risky), *(["with", *shown] if shown else [])])
            await self._approvals.obtain(self._secrets.mask(question), f"the flow has the step {quoted(risky[0])}")
        ready = start_run(path, values, self._settings.model_dump(exclude_unset=True))
        watcher = ApprovingWatcher(self._approvals, self._sent, set(map(action_of, risky)), bounds)
        result = await ready.job(watcher, delegate).run()
        lacks_approval = result.error is not None and result.error.reason == "needs_person" and not self._approvals.ask
        advice = f"\n{_WAIVER}" if lacks_approval and not self.policy.waive_approval else ""
        return ToolReply(format_run(result, self._settings.home) + advice, result.status)

    async def _close(self) -> ToolReply:
        self._saved.clear()
        result = await self._browser.close()
        if result is None:
            return ToolReply("No browser was open.")
        home = self._settings.home
        ending = f"\n{format_failure(result.error)}" if result.error else ""
        return ToolReply(
            f"The browser is closed; its run is {result.run} in {home}, which ended {result.status}.{ending}",
            result.status,
        )


def _reply_to_repeat(earlier: PastCall) -> ToolReply:
    """It is `ok` only if the first reply is known to have been missed, since a repeat may be meant."""
    is_ok = earlier.is_ok and earlier.is_abandoned
    lines = [
        f"{'note' if is_ok else 'blocked'}: this same call was made already, and is not done twice. It sent:",
        earlier.summary(),
        'Only if the user wants that done once more, repeat the call with "again".',
        f"Its reply was:\n{earlier.reply}" if earlier.reply else "It was cancelled before its end; look at the page.",
    ]
    return ToolReply("\n".join(lines), "ok" if is_ok else "failed")


def _advice(reason: Reason, bench: GuardedExecutor) -> str:
    """What the model or its user can do about the step that has just failed."""
    if reason == "crashed":
        return "\nIf an open step does not bring the page back, close the browser and start again."
    if reason == "needs_person" and bench.trail and bench.trail[-1].refused_as is NotApproved:
        return f"\n{_WAIVER}"
    if reason == "blocked" and bench.has_refused_host:
        return "\nThe user can allow more by starting Surefoot with --site HOST."
    return ""
