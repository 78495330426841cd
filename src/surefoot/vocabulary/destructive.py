"""Words for what cannot be taken back, in English and Chinese.

Only verbs count: "Pay" and 支付 do, while the states "Paid" and 已支付, and the nouns "Payments" and 支付方式, do not.
"""

import re
import unicodedata

_GRAVE_ENGLISH = r"""pay, repay, buy, purchase, order now, book now, make (?:a )?payment, donate, transfer, withdraw,
(?:place|complete|confirm|cancel) (?:\w+ )?(?:order|purchase|booking|payment|subscription|reservation|transfer),
refund, charge, top up, subscribe, unsubscribe, delete, remove, erase, destroy, purge, wipe, (?:move )?to trash,
discard, drop (?:\w+ )?(?:table|database), empty (?:\w+ )?(?:trash|bin|folder), overwrite, revoke, terminate,
deactivate, close (?:\w+ )?account, void, publish, deploy, merge, approve, reject, ban, uninstall, shut down, reboot,
factory reset, reset (?:\w+ )?password"""
_GRAVE_CHINESE = """支付 付款 付费 缴费 缴纳 购买 抢购 下单 订购 预订 结算 转账 汇款 打款 提现 充值 退款 退货 退订 捐款
删除 移除 清空 销毁 抹除 丢弃 作废 注销账号 注销账户 注销帐号 销户 撤销 撤回 吊销 终止 解约 解绑 停用 封禁 覆盖
发布 上线 下架 部署 合并 批准 核准 驳回 拒绝 审批通过 审核通过 签署 卸载 关机 重启 取消订单 重置密码 恢复出厂
刪除 購買 下單 結帳 轉帳 繳費 儲值 銷毀 作廢 撤銷 發布 發佈 駁回"""
_SENDING_ENGLISH = "send, resend, submit, resubmit, post, invite, sign up, register, apply now"
_SENDING_CHINESE = "发送 发出 发表 发货 群发 提交 递交 报送 上报 申报 投递 邀请 注册 报名 發送 傳送 送出 遞交 註冊"
# What makes a state or a noun of a Chinese verb.
_NOT_AFTER = "(?<![已未待不可])(?<!已经)(?<!取消)(?<!我的)"
_NOT_BEFORE = (
    "(?!方式|方法|时间|時間|日期|状态|狀態|历史|列表|明细|详情|管理|设置|中心|金额|渠道|须知|说明|成功|失败"
    "|人$|者|箱|宝(?!贝)|中$|的)"
)


def _verbs(english: str, chinese: str) -> re.Pattern[str]:
    words = "|".join(word.strip() for word in english.split(","))
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])|{_NOT_AFTER}(?:{'|'.join(chinese.split())}){_NOT_BEFORE}")


_GRAVE = _verbs(_GRAVE_ENGLISH, _GRAVE_CHINESE)
_SENDING = _verbs(_SENDING_ENGLISH, _SENDING_CHINESE)
_WARNING = re.compile(
    r"are you sure|can(?:not|'t| not) be (?:undone|reversed|recovered)|irreversibl|permanently|will be "
    r"(?:deleted|removed|charged|sent|lost)|不可(?:恢复|撤销|逆)|[无無]法(?:恢复|撤销|找回|復原)"
    r"|永久|确[定认]要|確[定認]要|是否(?:确[定认]|继续)"
)
_ASSENT = re.compile(
    r"(?:yes|ok|okay|confirm|continue|proceed|go|apply|accept|agree|i agree|i understand|do it|done|finish|run)"
    r"(?![a-z]).*|(?:确[定认]|確[定認]|继续|繼續|同意|执行|執行|完成).{0,4}|是的?|好的?|通过"
)
_HARMLESS = re.compile(
    r"(?:search|find|filter|query|look ?up|log ?(?:in|on)|sign ?in|next|previous|back|preview|export|download|refresh|"
    r"show|view|add to (?:cart|basket|bag))(?![a-z]).*|cancel|close|no|reset|clear"
    r"|.{0,4}(?:搜索|搜尋|查询|查詢|查找|检索|筛选|过滤|登录|登入|登陆|预览|导出|下载|刷新|查看).{0,4}"
    r"|[上下]一[步页頁]|返回|取消|关闭|否|重置|加入购物车"
)
_OF_THE_VIEW = re.compile(
    r"(?:remove|delete|discard) (?:\w+ )?(?:filters?|sorting|formatting)|remove from sorting"
    r"|(?:清空|移除|删除)(?:筛选|搜索|查询|过滤|排序|条件)"
)


def _plain(text: str) -> str:
    """In lower case, with no decoration, and without the space that kits put in 删 除."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    text = re.sub(r"[^\w']+|_", " ", "".join(each for each in text if unicodedata.category(each) != "Cf"))
    return re.sub(r"(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])", "", text).strip()


def grave_word(text: str) -> str | None:
    """The verb in it that spends, destroys or decides, such as "delete" or 支付."""
    found = _GRAVE.search(_OF_THE_VIEW.sub("", _plain(text)))
    return found[0] if found else None


def destructive_word(text: str) -> str | None:
    """A grave word, or else one that hands something over, such as "send" or 提交, as a search's button may too."""
    found = _SENDING.search(_plain(text))
    return grave_word(text) or (found[0] if found else None)


def is_command(text: str) -> bool:
    """Whether it is a short order to do something destructive, unlike a title that only has such a word in it."""
    word, plain = destructive_word(text), _plain(text)
    if word is None:
        return False
    if not word.isascii():
        return len(plain) <= 8 or plain.startswith(word)
    lead = plain[: plain.find(word)].split()
    return len(plain.split()) <= 5 and set(lead) <= {"yes", "confirm", "and", "permanently", "bulk", "move", "to"}


def warns(text: str) -> bool:
    """Whether it asks as a page does ahead of a step that is final."""
    return bool(_WARNING.search(_plain(text)))


def is_assent(name: str) -> bool:
    """Whether it only agrees, as "OK" and 确定 do, so that its meaning lies in the question."""
    return bool(_ASSENT.fullmatch(_plain(name)))


def is_harmless(name: str) -> bool:
    """Whether it names a search, a login or a way around, which a form may post without changing anything."""
    return bool(_HARMLESS.fullmatch(_plain(name))) and destructive_word(name) is None
