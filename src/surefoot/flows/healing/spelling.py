"""A name as bare words, so that what differs only in how it is written compares equal."""

import re
import unicodedata

Words = tuple[str, ...]

_HAN = "\u3400-\u9fff"
_WORD = re.compile(
    rf"(?<![\w-])[-+]\d[\d.,]*|\d+(?:[.,:/-]\d+)*|[{_HAN}]"
    # With its hyphen, each of these is another word.
    r"|re-(?=sign|cover|lease|sent|serve|cord|form|store|solve|fund|ject)"
    rf"|[^\W\d_{_HAN}]+|[$€£¥%#+<>≤≥≠=@/°]|(?<=\w)-$"
)
_ASIDE = re.compile(
    r"[(\[【] *(?:required|optional|必填项?|选填项?|可选|非必填"
    r"|(?:ctrl|cmd|alt|shift|⌘) ?\+? ?\w{1,6}|enter|esc|f\d\d?|yyyy-mm-dd) *[)\]】]"
)
_ARROWS = re.compile(r"^[<>]+(?![<>= ]*[\d$€£¥])|(?<=\S) *[<>]+$")
_ORNAMENTS = re.compile(r"^\+(?= *[^\W\d])|^[^\w$€£¥#+<>≤≥≠-]+|[^\w$€£¥%#+<>≤≥≠°-]+$")
_LEAD = re.compile(
    r"^(?:please |click (?:here )?to |go to |请|点击|点此|立即|立刻|马上)+(?=\S{2})|(?<=\w{3}) (?:now|here)$"
)
_PROMPT = re.compile(
    r"^(?:please )?(?:(?:type to|enter|select|choose) |(?:type|input|pick) (?=your |the |an? ))?"
    r"(?:(?:your|an?) )?(?=\w\w)"
    rf"(?:(?:请输入|请填写|请?选择)?(?:[您你]的)?(?=[{_HAN}]{{2}}))?"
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
_BRACKETED = re.compile(rf"(.+?) *[(\[【] *(?:{_COUNT}) *[)\]】]")
_BARE = re.compile(rf"(.*[^\d\s.,:/-]) ?[·:]? (?:{_COUNT})|(?:{_COUNT}) ([^\W\d]+)")
_CODE = re.compile(r"[A-Za-z-]*\d[A-Za-z\d-]*")
_MONEY = re.compile(r"[$€£¥￥] ?\d|\d ?(?:元|USD|EUR|RMB|CNY)")


def _plain(name: str) -> str:
    text = unicodedata.normalize("NFKC", name).casefold().translate(_VARIANTS).replace("&", " and ")
    unseen = ("Cf", "Co")
    return " ".join("".join(each for each in text if unicodedata.category(each) not in unseen).split())


def words_of(name: str, *, is_field: bool = False) -> Words:
    """Each Chinese character is a word. A field's name loses a prompt such as "Enter your" or 请输入."""
    plain = _plain(name)
    text = _ASIDE.sub("", plain).replace("'", "").replace("’", "")
    # At the end of a field's name, > is a comparison.
    text = _ORNAMENTS.sub("", text if is_field else _ARROWS.sub("", text)).strip()
    words = _WORD.findall(_ARTICLE.sub(r"\1\2", _LEAD.sub("", _PROMPT.sub("", text) if is_field else text)))
    for british, american in _BRITISH:
        words = [british.sub(american, word) for word in words]
    return tuple(words) or (plain,)


def joined(words: Words) -> str:
    """Without spaces, but "1 2" stays apart from "12"."""
    return "".join(f"{word} " if word[-1:].isdigit() else word for word in words)


def numbers_in(words: Words) -> list[str]:
    return [word for word in words if word[-1:].isdigit() or word in "$€£¥"]


def without_count(name: str) -> tuple[str, bool]:
    """The name without a small number at one end, or else nothing; and whether that was in brackets."""
    plain = _plain(name)
    if found := _BRACKETED.fullmatch(plain):
        return found[1], True
    return (found[1] or found[2] if (found := _BARE.fullmatch(plain)) else ""), False


def without_data(text: str) -> str:
    """With 0 for each number and code, unless it names a sum of money."""
    return text if _MONEY.search(text) else _CODE.sub("0", text)


def singular(word: str) -> str:
    if len(word) < 4 or word.endswith(("ss", "us", "is")) or word in ("news", "series"):
        return word
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub(r"ies$", "y", word))


def overlap(one: str, other: str) -> float:
    """From 0 to 1, by shared words; numbers and codes, which are data, all count as the same."""
    ours, theirs = (set(words_of(_CODE.sub("0", text))) for text in (one, other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))
