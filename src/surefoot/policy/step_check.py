"""The checks on one step that need the page: made ahead of it, and again on each element just before it is used."""

from collections.abc import Collection
from urllib.parse import urljoin

from surefoot.policy import risk as risks
from surefoot.policy.approval import NotApproved
from surefoot.policy.bounds import Bounds
from surefoot.policy.risk import Risk, Subject
from surefoot.session.inspector import Found, Inspector
from surefoot.session.trail import ResolvedTarget
from surefoot.text.destructive import is_harmless, is_reading
from surefoot.vocabulary import steps
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.page_content import Control
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.targets import Target, Verb


def has_ref(target: Target | None) -> bool:
    return target is not None and (target.ref is not None or has_ref(target.within))


def _refuse_unless_passive(control: Control) -> None:
    if not (
        control.kind in ("link", "opener")
        or control.use
        or any(map(is_harmless, control.words))
        or is_reading(control.name)
    ):
        why = "the page has a WebSocket, whose messages cannot be held"
        raise NotApproved("blocked", f"{control.what} is not used in read-only mode, since {why}")


class StepCheck:
    """Its methods raise `Refusal` for what no approval could allow."""

    def __init__(
        self, step: steps.Step, bounds: Bounds, inspector: Inspector, secrets: Secrets, known: Collection[str] | None
    ) -> None:
        """`known` are the values that may pick a record. With None, targets are saved as they are written."""
        self.step = step
        """After `predict_risk`, with words for the ref of a field."""
        self.approved: Risk | None = None
        self.late: Risk | None = None
        """A risk that showed only once the step had begun, and stopped it."""
        self.resolved_targets: dict[Target, ResolvedTarget] = {}
        self.subject = Subject()
        """What the step is about to use, by which a confirm dialog is known again."""
        self.is_search = False
        """Whether that is a search's field or button."""
        self._names: dict[Target, Subject] = {}
        self._bounds, self._inspector, self._secrets, self._known = bounds, inspector, secrets, known

    async def predict_risk(self) -> Risk | None:
        step = self.step
        if isinstance(step, steps.Open):
            return risks.risk_of_address(urljoin(self._inspector.url, step.open))
        if isinstance(step, steps.Reload):
            return risks.risk_of_address(self._inspector.url)
        if isinstance(step, steps.Press | steps.Type):
            return await self._risk_at_focus(step)
        if isinstance(step, steps.Table):
            await self._put_table_in_words(step)
        verb = step.sought_as if step.may_send else None
        found = await self._inspector.find(getattr(step, step.verb), verb) if verb else None
        if found is None:
            return None
        risk = self._risk_of(found)
        if step.sets_state and found.target.ref:
            await self._put_in_words(found)
        return risk

    async def _put_in_words(self, found: Found) -> None:
        """A ref dies when the page redraws its field, which could then not be read back."""
        resolved = await self._resolved(found)
        wording = resolved.wordings[0] if resolved.wordings and resolved.wordings[0].name else found.target
        self.resolved_targets[wording] = resolved
        self.step = self.step.model_copy(update={self.step.verb: wording})

    async def _put_table_in_words(self, step: steps.Table) -> None:
        """A ref dies with its page, so it could not name the table or its pager on the second one."""
        turns_pages = step.next not in (None, steps.NONE)
        sought: tuple[tuple[str, Verb], ...] = (("table", "table"), ("next", "click")) if turns_pages else ()
        for key, verb in sought:
            found = await self._inspector.find(target, verb) if has_ref(target := getattr(step, key)) else None
            if found and (resolved := await self._resolved(found)).wordings:
                self.resolved_targets[resolved.wordings[0]] = resolved
                self.step = self.step.model_copy(update={key: resolved.wordings[0]})

    async def check_target(self, found: Found) -> None:
        risk = self._risk_of(found)
        if risk and isinstance(self.step, steps.Table):
            raise Refusal("blocked", f"{risk.what} turns no page: {risk.why}")
        if risk and risk.what != (self.approved and self.approved.what):
            self.late = risk
            raise NotApproved("blocked", f"{risk.what} was not used, since it looks irreversible: {risk.why}")
        if found.target not in self.resolved_targets:
            self.resolved_targets[found.target] = await self._resolved(found)

    def caption(self) -> str:
        """The step for a person to read later, when its ref means nothing any more."""
        target = getattr(self.step, self.step.verb)
        name = self._names.get(target) if isinstance(target, Target) and has_ref(target) else None
        return self._secrets.mask(f"{self.step.verb} {name}" if name else str(self.step))

    def may_confirm(self, message: str) -> bool:
        return not self._bounds.policy.read_only and (self.approved is not None or not risks.is_grave_question(message))

    def _risk_of(self, found: Found) -> Risk | None:
        step, control = self.step, found.control
        self._names[found.target] = Subject.of(control)
        if found.verb == "table":
            return None
        self.subject, self.is_search = Subject.of(control), control.use == "search"
        if name := self._bounds.secret_in(step):
            self._bounds.check_field_for(name, control)
        if isinstance(step, steps.Read) and step.pattern and self._holds_secret(control):
            raise Refusal("blocked", f"{control.what} holds a secret, so no part of it is read")
        if isinstance(step, steps.Drag | steps.SelectText) and self._holds_secret(control):
            raise Refusal("blocked", f"{control.what} holds a secret, and is not dragged or selected")
        has_socket = self._inspector.may_have_socket
        risk = risks.risk_of_using(step, control, has_socket=has_socket)
        if self._bounds.policy.read_only and has_socket and step.may_send and not step.only_moves:
            _refuse_unless_passive(control)
        if risk and isinstance(step, steps.DoubleClick) and control.kind in ("button", "link"):
            raise NotApproved(
                "blocked", f"{control.what} looks irreversible, and two clicks could send it twice; use click"
            )
        if risk and control.posts and (why := self._bounds.why_not(control.address)):
            raise Refusal("blocked", why)
        return risk

    async def _risk_at_focus(self, step: steps.Press | steps.Type) -> Risk | None:
        focus, buttons = await self._inspector.focus()
        self.subject = Subject(focus.what) if focus else Subject()
        self.is_search = focus is not None and focus.use == "search"
        key = step.press if isinstance(step, steps.Press) else None
        # What is left of a secret after an edit, or is copied out of it, would no longer be masked.
        if focus and self._holds_secret(focus) and key not in ("Enter", "Tab", "Shift+Tab", "Escape"):
            raise Refusal("blocked", f"{focus.what} holds a secret; it can be filled anew, but not edited")
        has_socket = self._inspector.may_have_socket
        if self._bounds.policy.read_only and has_socket and focus and key not in ("Tab", "Shift+Tab", "Escape"):
            _refuse_unless_passive(focus)
        return risks.risk_of_key(key, focus, buttons, has_socket=has_socket) if key else risks.risk_of_typing(focus)

    def _holds_secret(self, control: Control) -> bool:
        return self._secrets.mask(control.text) != control.text

    async def _resolved(self, found: Found) -> ResolvedTarget:
        target, control = found.target, found.control
        if self._known is None:
            return ResolvedTarget.of(control, [target], self._secrets)
        words = (target.name or target.contains or "").casefold()
        is_read_by_itself = found.verb == "read" and bool(words) and words in control.text.casefold()
        afresh = is_fleeting = has_ref(target) or bool(target.screenshot or target.looks_like)
        afresh |= is_read_by_itself and (bool(target.name) or any(map(str.isdigit, words)))
        # Words that suit one row today may suit another tomorrow. The first and the last row are rules.
        names_record = any(key.casefold() in str(target).casefold() for _, key in control.record_keys)
        afresh |= bool(control.record_keys) and not names_record and target.row not in (1, "last")
        wordings = await found.wordings(self._known, afresh=afresh) or (
            [] if is_fleeting or is_read_by_itself else [target]
        )
        unmasked = (wording for wording in wordings if self._secrets.mask(wording) == wording)
        return ResolvedTarget.of(control, unmasked, self._secrets)
