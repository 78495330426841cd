"""Whether a control's new name means what the flow's wording does. Only what is known to be the same is."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from surefoot.flows.healing.lexicon import LONGEST_PHRASE, Lexicon, packaged, phrases_in
from surefoot.flows.healing.spelling import Words, joined, numbers_in, singular, without_count, words_of
from surefoot.text.destructive import destructive_word, grave_word

_MOST_WORDS = 24


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NEGATING = _set("not no non never dont without except cancel undo 不 未 非 无 勿 否 反 取消 解除 撤销")
_NEGATING_PREFIXES = ("un", "dis", "de", "in", "non")
_WIDENING = _set(
    "all every everything everyone entire bulk mass permanently forever force always and "
    "全部 所有 全体 批量 永久 彻底 强制 一键 并 且"
)
_NARROWING = _set("selected checked my current this only draft 选中 所选 选定 我的 当前 本页 草稿")
_COUNTABLE = re.compile(
    r"(?:inbox|mail|cart|basket|bag|all|open|closed|new|unread|pending|overdue|todos?|done|active|stock|queue|trash"
    r"|spam|messages|notifications|alerts|comments|tasks|消息|通知|待办|评论|收件箱|购物车|全部)$|^[待未已]"
)
_COUNTABLE_IN_BRACKETS = re.compile(r"(?:任务|附件|箱|订单|工单|中)$")
# Verbs that do the same whether or not they name what the page is about. The second kind may only begin to name it.
_NEED_NO_OBJECT = ("search", "filter", "add", "edit", "refresh", "save")
_MAY_GAIN_OBJECT = (*_NEED_NO_OBJECT, "export", "print", "view", "upload", "import", "submit", "send")
_TAKE_PLAIN_OBJECTS = ("refresh", "export", "import", "upload", "save")
_PLAIN_OBJECTS = _set("data file list result table 数据 文件 列表 结果 表格")
# Each is known by its name, so a field for one may say so or not.
_NAMED_THINGS = _set(
    "customer client supplier vendor company department project product warehouse team role brand category "
    "客户 供应商 公司 部门 项目 产品 商品 仓库 团队 角色 品牌 分类 职位 岗位"
)
_HEADING_ENDS = re.compile(r"(?:details?|information|info|form|management|list|详情|信息|管理|列表|表单)$")
_ALSO_VERBS = _set("open order report return comment message schedule request contact list post tag note")


@dataclass(frozen=True)
class NameComparison:
    by: Literal["spelling", "lexicon"] | None = None
    objection: str | None = None
    """Why they cannot be the same, whatever a model thinks. With neither, it is not known."""


@dataclass(frozen=True)
class Usage:
    """How the name is used."""

    is_field: bool = False
    """It names a field, a value or a table, and so is a noun."""
    is_place: bool = False
    """It names a link, tab or menu item."""
    subjects: tuple[str, ...] = ()
    """The headings that it stood under."""
    own: Lexicon = field(default_factory=Lexicon)


def compare(old: str, new: str, usage: Usage | None = None) -> NameComparison:
    usage = usage or Usage()
    ours, theirs = (words_of(name, is_field=usage.is_field) for name in (old, new))
    if max(len(ours), len(theirs)) > _MOST_WORDS:
        return NameComparison("spelling") if ours == theirs else NameComparison(objection="is too long to judge")
    if usage.own.opposes(ours, theirs):
        return NameComparison(objection="means the opposite")
    if not usage.is_field and not destructive_word(old):
        ours, theirs = _uncounted(old) or ours, _uncounted(new) or theirs
    if joined(ours) == joined(theirs) or _differ_in_number(ours, theirs, usage):
        return NameComparison("spelling")
    if _are_synonyms(ours, theirs, usage.own) or _says_what_goes_without(ours, theirs, usage):
        return NameComparison("lexicon")
    return NameComparison(objection=_objection(ours, theirs) or _new_danger(old, new))


def _uncounted(name: str) -> Words | None:
    """The 3 in "Messages (3)" is a count, but that in "Room (3)" says which, and that in "3 seats" how many."""
    rest, is_bracketed = without_count(name)
    words = words_of(rest)
    is_plural = singular(words[-1]) != words[-1] or _COUNTABLE_IN_BRACKETS.search(rest)
    is_countable = _COUNTABLE.search(joined(words)) or (is_bracketed and is_plural)
    return words if is_countable and not _verb_of(words) else None


def _differ_in_number(ours: Words, theirs: Words, usage: Usage) -> bool:
    """ "Export" does something that "Exports" only lists, and "Export orders" does more than "Export order"."""
    single = tuple(map(singular, ours))
    if single != tuple(map(singular, theirs)):
        return False
    return usage.is_field or (usage.is_place and not _verb_of(single) and single[0] not in _ALSO_VERBS)


def _are_synonyms(ours: Words, theirs: Words, own: Lexicon) -> bool:
    if joined(theirs) in packaged().whole.get(joined(ours), ()):
        return True
    return any(_align(one, other, own) for one in _orders(ours) for other in _orders(theirs))


def _orders(words: Words) -> Iterator[Words]:
    """ "Date of birth" is "birth date", and 订单查询 is 查询订单."""
    yield words
    for at, word in enumerate(words[1:-1], 1):
        if word in ("of", "for") and not _verb_of(words):
            yield words[at + 1 :] + words[:at]
    verb, rest = joined(words[-2:]), words[:-2]
    # With two verbs, as in 审核退回, the order may matter; 导出记录 may be a log of exports.
    if (
        len(rest) > 1
        and not verb.isascii()
        and verb in packaged().actions
        and not (_verb_of(rest) or "记录" in joined(rest))
    ):
        yield words[-2:] + rest
    if len(words) > 3 and verb == "确认":
        yield words[-2:] + rest


def _align(ours: Words, theirs: Words, own: Lexicon) -> bool:
    """Whether the two can be cut into phrases that are, in turn, equal or synonyms."""
    lexicon = packaged()

    @functools.cache
    def from_here(at: int, other_at: int) -> bool:
        if at == len(ours) or other_at == len(theirs):
            return at == len(ours) and other_at == len(theirs)
        for end in range(at + 1, min(at + LONGEST_PHRASE, len(ours)) + 1):
            phrase = joined(ours[at:end])
            alike = {phrase, *lexicon.parts.get(phrase, ()), *own.parts.get(phrase, ())}
            other_ends = range(other_at + 1, min(other_at + LONGEST_PHRASE, len(theirs)) + 1)
            if any(joined(theirs[other_at:each]) in alike and from_here(end, each) for each in other_ends):
                return True
        return False

    return from_here(0, 0)


def _verb_of(words: Words) -> Words:
    """The longest action that the name starts with."""
    starts = (words[:end] for end in range(min(len(words), 4), 0, -1))
    return next((start for start in starts if joined(start) in packaged().actions), ())


@functools.cache
def _synonyms_of(verbs: tuple[str, ...]) -> frozenset[str]:
    return frozenset(verbs).union(*(packaged().parts[verb] for verb in verbs)) - {"generate", "attach"}


def _says_what_goes_without(ours: Words, theirs: Words, usage: Usage) -> bool:
    if usage.is_place and any(_lists(one, other) for one, other in ((ours, theirs), (theirs, ours))):
        return True
    if not usage.is_field or joined(_verb_of(ours)) in _synonyms_of(("search", "filter")):
        return any(_names_its_object(ours, order, usage) for order in _orders(theirs))
    bare = [_without_the_obvious(words, usage) for words in (ours, theirs)]
    return any(one == other or _are_synonyms(one, other, usage.own) for one in bare[0] for other in bare[1])


def _lists(short: Words, long: Words) -> bool:
    """In a menu, "Users" is "Manage users" and "User list"."""
    elements = joined(tuple(map(singular, short)))
    forms = {f"manage{elements}", *(elements + end for end in ("list", "management", "管理", "列表"))}
    return not _verb_of(short) and joined(tuple(map(singular, long))) in forms


def _without_the_obvious(words: Words, usage: Usage) -> list[Words]:
    """On an order's form, "Order status" is "Status", and anywhere "Customer name" is "Customer"."""
    subjects = {_subject_of(heading) for heading in usage.subjects} | {"所属"}
    shorter = [words]
    for at in range(1, len(words)):
        lead = joined(words[:at])
        if any(lead == subject or lead in packaged().parts.get(subject, ()) for subject in subjects):
            shorter.append(words[at:])
        if lead in _NAMED_THINGS and joined(words[at:]) in ("name", "名称"):
            shorter.append(words[:at])
    return shorter


def _subject_of(heading: str) -> str:
    """ "order" for "Edit order" and for "Orders list"."""
    words = tuple(word for word in words_of(heading) if not numbers_in((word,)))
    rest = words[len(_verb_of(words)) :] or words
    return _HEADING_ENDS.sub("", joined(tuple(map(singular, rest))))


def _names_its_object(ours: Words, theirs: Words, usage: Usage) -> bool:
    """On a page of orders, "Search" is "Search orders"."""
    for short, long, verbs in ((ours, theirs, _MAY_GAIN_OBJECT), (theirs, ours, _NEED_NO_OBJECT)):
        verb = _verb_of(long)
        rest = tuple(map(singular, long[len(verb) :]))
        if not (verb and rest and joined(short) in _synonyms_of(verbs) and _align(short, verb, usage.own)):
            continue
        if joined(rest) in _PLAIN_OBJECTS and joined(short) in _synonyms_of(_TAKE_PLAIN_OBJECTS):
            return True
        is_qualified = numbers_in(rest) or set(phrases_in(rest)) & (_WIDENING | _NARROWING | _NEGATING)
        subjects = (tuple(map(singular, words_of(subject))) for subject in usage.subjects)
        if not is_qualified and any(joined(rest) in phrases_in(subject) for subject in subjects):
            return True
    return False


def _objection(ours: Words, theirs: Words) -> str | None:
    if numbers_in(ours) != numbers_in(theirs):
        return "has another number in it"
    old, new = set(phrases_in(ours)), set(phrases_in(theirs))
    is_turned = any(
        prefix + word in other
        for one, other in ((old - new, new), (new - old, old))
        for word in one
        for prefix in _NEGATING_PREFIXES
        if len(word) > 2
    )
    if is_turned or bool(old & _NEGATING) != bool(new & _NEGATING) or packaged().opposes(ours, theirs):
        return "means the opposite"
    if (new & _WIDENING and not old & _WIDENING) or (old & _NARROWING and not new & _NARROWING):
        return "means more"
    if (old & _WIDENING and not new & _WIDENING) or (new & _NARROWING and not old & _NARROWING):
        return "means less"
    return None


def _new_danger(old: str, new: str) -> str | None:
    return "is destructive" if grave_word(new) and not grave_word(old) else None


def contradicts(old: str, new: str) -> bool:
    """For headings, questions and messages, whose numbers are data."""
    ours, theirs = (tuple(word for word in words_of(text) if not numbers_in((word,))) for text in (old, new))
    return _objection(ours, theirs) in ("means the opposite", "means more") and not _are_synonyms(
        ours[:_MOST_WORDS], theirs[:_MOST_WORDS], Lexicon()
    )
