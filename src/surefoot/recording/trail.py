"""From a person's moves to the trail that a flow is saved from, with every secret masked."""

import math
import re
from dataclasses import replace
from typing import Any

from surefoot.policy.policy import site_of
from surefoot.recording.cleanup import tidied
from surefoot.recording.moves import ElementNames, Move
from surefoot.recording.secrets import RecordedSecrets
from surefoot.recording.steps import Unrepeatable, caveats_of, written
from surefoot.recording.tabs import ReplayTabs
from surefoot.recording.timeline import Timeline
from surefoot.recording.writes import has_written
from surefoot.session.trail import ResolvedTarget, TrailEntry
from surefoot.vocabulary import steps
from surefoot.vocabulary.observation import Observation, RequestRecord
from surefoot.vocabulary.page_content import VisibleText
from surefoot.vocabulary.results import Call, Failure, StepResult
from surefoot.vocabulary.secrets import MASK, has_mask

_SLOW_SECONDS = 5
_LASTING_WORD = re.compile(r"(?<!\S)[^\W\d]{3,}(?!\S*[\d@/])|[\u4e00-\u9fff]{2}")


def trail_of(timeline: Timeline) -> list[TrailEntry]:
    recorded, tabs, moves = RecordedSecrets(timeline.moves), ReplayTabs(), tidied(timeline)
    trail: list[TrailEntry] = []
    for place, move in enumerate(moves):
        if move.verb == "close_tab" and not tabs.has_own(move.tab):
            continue
        way, caveats = tabs.way_to(move)
        for step in way:
            verb, value = next(iter(step.items()))
            passage = Move(move.tab, {}, verb, value=[value], after=move.before)
            trail.append(_entry(replace(passage, caveats=caveats if verb == "open" else []), recorded))
        is_last = not any(later.is_action for later in moves[place + 1 :])
        entry = _entry(move, recorded, is_last=is_last)
        if move.verb == "expect" and trail and _confirms(entry, trail[-1]):
            trail[-1] = replace(trail[-1], step=trail[-1].step.model_copy(update={"expect": entry.step.expect}))
        else:
            trail.append(entry)
        tabs.follow(move)
    return trail


def _confirms(pointed: TrailEntry, action: TrailEntry) -> bool:
    """Text that an action brought up is watched from that action on, since it may be a short-lived toast."""
    texts = pointed.step.expect.text if pointed.step.expect else ()
    is_free = isinstance(action.step, steps.Action) and not action.step.expect and not action.by_hand
    return is_free and bool(texts) and texts[0] not in action.before.text and bool(_LASTING_WORD.search(texts[0]))


def _entry(move: Move, recorded: RecordedSecrets, *, is_last: bool = False) -> TrailEntry:
    mask, effects = recorded.secrets.mask, move.effects
    namings = [_masked(naming, recorded) for naming in (move.target, move.to) if naming]
    move = replace(move, target=next(iter(namings), None), to=namings[1] if len(namings) > 1 else None)
    typed = move.value[0] if move.verb in ("fill", "type") else effects.answer
    secret = recorded.name_for(typed) if typed else None
    caveats, by_hand = [*move.caveats, *caveats_of(move, is_last=is_last)], None
    try:
        step = _step(move, written(move, is_last=is_last), recorded, has_secret=secret is not None)
    except Unrepeatable as problem:
        step, secret, by_hand = steps.parse_step("reload"), None, mask(problem.request)
        caveats = [f"could not be recorded, so it asks a person: {problem.why}"]
    resolved_targets = {
        next(iter(one.tiers)): ResolvedTarget.of(one.control, one.tiers, recorded.secrets)
        for one in namings
        if one.tiers and not by_hand
    }
    after = move.after.visible_text
    prose = [line for each in effects.seen_text for line in each.prose]
    alerts = [line for each in effects.seen_text for line in each.alerts]
    after = VisibleText(after.text, list(dict.fromkeys(after.prose + prose)), after.headings, after.alerts + alerts)
    # An address may hold a secret.
    requests = tuple(each._replace(url="") for each in effects.sent)
    return TrailEntry(
        step,
        mask(_result(move, step)),
        mask(move.before.url),
        resolved_targets,
        secret,
        tuple(dict.fromkeys(site_of(move.frame_url) + site_of(move.before.url))) if secret else (),
        VisibleText(**recorded.secrets.mask_values(vars(move.before.visible_text))),
        VisibleText(**recorded.secrets.mask_values(vars(after))),
        Observation(has_acted=True, requests=requests),
        effects.changed_cookies,
        tuple(mask(list(dict.fromkeys(caveats)))),
        by_hand,
        has_written=has_written(move, step),
        is_search=(control := move.target.control if move.target else move.focus) is not None
        and control.use == "search",
    )


def _masked(naming: ElementNames, recorded: RecordedSecrets) -> ElementNames:
    mask = recorded.secrets.mask
    tiers = {
        target: tier for target, tier in naming.tiers.items() if mask(target) == target and not has_mask(str(target))
    }
    control = replace(naming.control, name=mask(naming.control.name), what=mask(naming.control.what))
    return replace(naming, tiers=tiers, control=control)


def _step(move: Move, data: dict[str, Any], recorded: RecordedSecrets, *, has_secret: bool) -> steps.Step:
    if has_secret:
        data[steps.STEPS[move.verb].text_key] = MASK
    rest = [value for key, value in data.items() if not (has_secret and value == MASK)]
    if recorded.secrets.mask(rest) != rest or has_mask(str(rest)):
        raise Unrepeatable(f"Do the {move.verb} step that was left out", "it has a secret or its mask in it")
    slowest = max((each.seconds for each in move.effects.sent if not each.is_open), default=0)
    try:
        step = steps.parse_step(
            data | ({"timeout": math.ceil(slowest * 3)} if slowest > _SLOW_SECONDS else {}), refs=False
        )
    except ValueError:
        what = " ".join([move.verb, *move.value[:1]]) if move.verb in ("open", "press") else move.verb
        raise Unrepeatable(f"Do this: {what}", "a flow has no such address or key") from None
    # It is valid only with an `expect`, which is found when the flow is saved.
    if isinstance(step, steps.Select) and move.resets:
        step = step.model_copy(update={"resets": True})
    is_final = has_written(move, step) and not isinstance(step, steps.Fill | steps.Type | steps.Hover)
    return step.model_copy(update={"irreversible": True}) if is_final else step


def _has_failed(request: RequestRecord) -> bool:
    return (request.status or 0) >= 400 or (request.failure is not None and "ERR_ABORTED" not in request.failure)


def _result(move: Move, step: steps.Step) -> StepResult:
    effects = move.effects
    last_page = next((each for each in reversed(effects.sent) if each.kind == "page"), None)
    has_failed = last_page is not None and _has_failed(last_page)
    is_dead_end = has_failed and not effects.has_sent_body and not move.caveats and not effects.downloads
    posts = [
        each for each in effects.sent if each.kind == "call" or (each.method != "GET" and each.status in (302, 303))
    ]
    output = str(effects.downloads[0]) if effects.downloads else move.value[0] if move.verb == "read" else None
    return StepResult(
        status="failed" if is_dead_end else "ok",
        error=Failure(reason="navigation", message="the page did not load") if is_dead_end else None,
        number=0,
        step=str(step),
        url=move.after.url,
        changed=True,
        output=output,
        dialogs=tuple(effects.dialogs),
        tabs=tuple(map(str, effects.opened)),
        downloads=tuple(effects.downloads),
        calls=tuple(Call(method=each.method, url=each.url, status=each.status) for each in posts),
    )
