"""Whether a person's move was a write, by the classifier's verdict on what it sent."""

from surefoot.network.classifier import classify
from surefoot.network.gate import party_of
from surefoot.network.outgoing import OutgoingRequest
from surefoot.network.request_log import Exchange
from surefoot.policy.risk import is_grave_question
from surefoot.recording.moves import Move
from surefoot.text.destructive import grave_word, is_assent, warns
from surefoot.vocabulary import steps
from surefoot.vocabulary.writes import Classification, Trigger


def has_written(move: Move, step: steps.Step) -> bool:
    effects, trigger = move.effects, _trigger(move, step)
    if not isinstance(step, steps.Action) or isinstance(step, steps.Download):
        return False
    own = [each for each in effects.exchanges if not (effects.is_poll(each) or each.request.redirected_from)]
    writes = [(each, verdict) for each in own if (verdict := _verdict(each, trigger)).is_write]
    if any(each.request.method != "GET" and not verdict.is_aside for each, verdict in writes):
        return True
    # A GET may only have fetched the page or the dialog that asks whether to go on.
    new = [line for line in move.after.visible_text.prose if line not in move.before.visible_text.text]
    only_asks = any(warns(line) or line[-1] in "?？" for line in new)
    agreed_to = [each.message for each in effects.dialogs if each.kind != "alert" and each.accepted]
    is_grave = any(map(is_grave_question, agreed_to)) or any(map(grave_word, trigger.words))
    is_answered = any(each.is_redirected or each.kind == "call" for each in effects.sent)
    return is_answered and not only_asks and any(is_grave or not verdict.is_aside for _, verdict in writes)


def _verdict(exchange: Exchange, trigger: Trigger) -> Classification:
    request, headers = exchange.request, exchange.request.headers
    outgoing = OutgoingRequest(
        request.method, request.url, request.post_data_buffer or b"", headers.get("content-type", "")
    )
    return classify(outgoing, trigger, "own" if "authorization" in headers else party_of(exchange))


def _trigger(move: Move, step: steps.Step) -> Trigger:
    accepts_dialog = any(each.kind != "alert" and each.accepted for each in move.effects.dialogs)
    control = move.target.control if move.target else next(iter(move.buttons), move.focus)
    if step.only_moves or step.leaves_page:
        return Trigger("looks" if step.only_moves else "loads")
    if control is None:
        return Trigger("presses", accepts_dialog=accepts_dialog, kind="button")
    sets, words = step.sets_state or step.text_key != "answer", control.words
    if sets:
        words = move.value if isinstance(step, steps.Select) else []
    elif control.question and any(map(is_assent, words)):
        words = [*words, control.question]
    return Trigger(
        "sets" if sets else "presses",
        accepts_dialog=accepts_dialog,
        words=tuple(words),
        kind=control.kind,
        use=control.use,
        submits=control.posts,
        has_save_button=sets and control.awaits_button,
        in_record=bool(control.record),
    )
