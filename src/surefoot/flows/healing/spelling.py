"""A name as bare words, so that what differs only in how it is written compares equal."""

import re
import unicodedata

Words = tuple[str, ...]

_HAN = "\u3400-\u9fff"
_WORD = re.compile(
    rf"(?<![\w-])[-+]\d[\d.,]*|\d+(?:[.,:/-]\d+)*|[{_HAN}]|re-(?=sign|cover|lease|sent|serve|cord|form|store|solve|fund|ject)|[^\W\d_{_HAN}]+|[$€£¥%#+<>=@/°]",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"[(\[【] *(?:required|optional|必填项?|选填项?|可选|非必填"
    r"|(?:ctrl|cmd|alt|shift|⌘) ?\+? ?\w{1,6}|enter|esc|f\d\d?) *[)\]】]"
)
_EDGE = re.compile(r"^(?:[<>]|\+(?= *[^\W\d]))+|(?<=\S) *[<>]+$")
_LEAD = re.compile(
    r"^(?:please |click (?:here )?to |go to |请|点击|点此|立即|立刻|马上)+(?=\S{2})|(?<=\w{3}) (?:now|here)$"
)
_PROMPT = re.compile(
    r"^(?:(?:type to|enter|type|input|select|choose|pick) )?(?:(?:your|an?) )?(?=\w\w)"
    rf"(?:(?:输入|填写|选择)?(?:[您你]的)?(?=[{_HAN}]{{2}}))?"
)
# An "a" goes only after a verb, since that of "Plan A costs" says which.
_VERBS = "add|create|make|log|send|set|request|book|write|choose|select|upload|attach|invite|record|leave|start"
_ARTICLE = re.compile(rf"\bthe (?=\w)|^((?:{_VERBS}) )an? (?=\w\w)|^(forgot |place )your ")
_BRITISH = (
    (re.compile(r"(?<=\w{3})is(?=(?:e|ed|ation|ations)$)"), "iz"),
    (re.compile(r"(?<=^(?:col|fav|lab))our"), "or"),
    (re.compile(r"^centre"), "center"),
    (re.compile(r"^licence"), "license"),
    (re.compile(r"^catalogue"), "catalog"),
)
_TRADITIONAL = (
    "確认認登錄陸詢尋檢篩選過濾創編輯變儲遞發傳顯預覽隱導匯載複製擇刪啟開關閉運執駁審歸檔復還銷動轉驗證計設訂約貨賬帳號戶碼郵電話機"
    "聯係繫員職顧應產庫倉購車優報編數額價單幣餘狀態類種別標簽籤級負責請說備註評論圖網權語時區間結處辦務條續頁個資訊詳細幫試記舊會議廳"
)
_SIMPLIFIED = (
    "确认认登录陆询寻检筛选过滤创编辑变储递发传显预览隐导汇载复制择删启开关闭运执驳审归档复还销动转验证计设订约货账账号户码邮电话机"
    "联系系员职顾应产库仓购车优报编数额价单币余状态类种别标签签级负责请说备注评论图网权语时区间结处办务条续页个资讯详细帮试记旧会议厅"
)
_VARIANTS = str.maketrans(_TRADITIONAL + "帐", _SIMPLIFIED + "账")
_COUNT = r"\d{1,3}\+?|\d(?:\.\d)?[k万]\+?"
_COUNTED = re.compile(rf"(.+?) *(?:[(\[【] *(?:{_COUNT}) *[)\]】]|(?<=[^\d\s.,:/-]) ?[·:]? (?:{_COUNT}))")
_COUNTED_AHEAD = re.compile(rf"(?:{_COUNT}) ([^\W\d]+)")


def _plain(name: str) -> str:
    text = unicodedata.normalize("NFKC", name).casefold().translate(_VARIANTS).replace("&", " and ")
    unseen = ("Cf", "Co")
    return " ".join("".join(each for each in text if unicodedata.category(each) not in unseen).split())


def words_of(name: str, *, is_field: bool = False) -> Words:
    """Each Chinese character is a word. A field's name loses a prompt such as "Enter your" or 请输入."""
    plain = _plain(name)
    text = re.sub(r"^[^\w$€£¥#+<>-]+|[^\w$€£¥%#+<>°]+$", "", _EDGE.sub("", _ASIDE.sub("", plain)))
    text = _ARTICLE.sub(r"\1\2", _LEAD.sub("", text.replace("'", "").replace("’", "")))
    words = _WORD.findall(_PROMPT.sub("", text) if is_field else text)
    for british, american in _BRITISH:
        words = [british.sub(american, word) for word in words]
    return tuple(words) or (plain,)


def joined(words: Words) -> str:
    """Without spaces, but "1 2" stays apart from "12"."""
    return "".join(f"{word} " if word[-1:].isdigit() else word for word in words)


def numbers_in(words: Words) -> list[str]:
    return [word for word in words if word[-1:].isdigit() or word in "$€£¥"]


def without_count(name: str) -> str | None:
    """The name without a small number at one end, if it has one. Only the name can tell whether that is a count."""
    plain = _plain(name)
    found = _COUNTED.fullmatch(plain) or _COUNTED_AHEAD.fullmatch(plain)
    return found[1] if found else None


def singular(word: str) -> str:
    if len(word) < 4 or word.endswith(("ss", "us", "is")) or word in ("news", "series"):
        return word
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub(r"ies$", "y", word))


def overlap(one: str, other: str) -> float:
    """From 0 to 1, by shared words; numbers, which are data, all count as the same."""
    ours, theirs = ({"0" if word[-1:].isdigit() else word for word in words_of(text)} for text in (one, other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))
