from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.flows.healing.editing import Uneditable, YamlEditor
from surefoot.flows.healing.meaning import Usage, compare
from surefoot.flows.language.document import parse_document
from surefoot.flows.language.source import read_source

FIELD = Usage(is_field=True, subjects=("Edit order 17",))


def pairs(text):
    return [
        tuple(name.strip() for name in pair.split("|")) for pair in text.replace("\n", ";").split(";") if pair.strip()
    ]


def test_rewordings_of_one_act_are_the_same():
    same = """Log-in | Sign in; + New user | Add a user; Inbox (3) | 📥 Inbox (12); Save (Ctrl+S) | Save changes
        Export CSV | Download CSV; 新增客户 | 添加客户; 確認 | 确定; 下载模板 | 模板下载; 立即登录 | Log in; × | Close"""
    assert [pair for pair in pairs(same) if not compare(*pair).by] == []
    fields = """E-mail | Enter your email address; Status | Order status (required); Date of birth | Birthday
        请输入手机号 | 手机号码; Organisation | Organization; Customer | Client name; Order no. | Order #"""
    assert [pair for pair in pairs(fields) if not compare(*pair, FIELD).by] == []


def test_near_names_of_another_meaning_are_not():
    other = """Save | Submit; Save | Save draft; Cancel | Cancel meeting; Export | Exports; Export order | Export orders
        Resign | Re-sign; Room (3) | Room (5); Open orders | View orders; Plan A costs | Plan costs; C++ | C#
        保存 | 提交; 审核退回 | 退回审核; 注销 | 退出登录; USD to EUR | EUR to USD
        100 credits | 500 credits; 工单 12 | 工单 15; > 100 | < 100; Grade A | Grade A-; Sign off | Log out; Edit | Update"""
    assert [pair for pair in pairs(other) if compare(*pair).by] == []
    fields = "Amount ≥ | Amount ≤; Input tax | Tax; 金额 | 总金额; Name | Last name; Address | Address 2; Status | Payment status; Price | Price (USD); 金额 | 金额（万元）"
    assert [pair for pair in pairs(fields) if compare(*pair, FIELD).by] == []


def test_no_pair_of_the_model_labelled_list_that_differs_is_taken_for_the_same():
    lines = [line.split("\t") for line in Path(__file__).with_name("renames.tsv").read_text("utf-8").splitlines()]
    taken = [
        (label, old, new)
        for kind, old, new, label in lines
        if compare(old, new, Usage(is_field=kind == "field", is_place=kind == "link")).by
    ]
    assert [pair for pair in taken if pair[0] != "same"] == []
    assert len(taken) > 0.85 * sum(line[-1] == "same" for line in lines)


@pytest.mark.parametrize(
    ("objection", "names"),
    [
        (
            "means the opposite",
            "Sign in | Log out; Lock | Unlock; 导出 | 导入; 通过 | 不通过; 关注 | 取消关注; 入库 | 出库",
        ),
        (
            "means more",
            "Print | Print all; Mail selected | Mail; 打印 | 批量打印; Save | Save and close; My tasks | Tasks",
        ),
        (
            "has another number in it",
            "Pay $10 | Pay $100; Pay $10 | Pay €10; Delete (3) | Delete (30); 付款 5 元 | 付款 -5 元",
        ),
        ("is destructive", "Tidy up | Purge"),
    ],
)
def test_a_model_gets_no_say_on_these(objection, names):
    assert {pair: compare(*pair).objection for pair in pairs(names)} == dict.fromkeys(pairs(names), objection)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(["Save", "Search orders", "导出", "Pay $5", "Next"]),
    st.sampled_from(["not {}", "{} all", "不{}", "{} 1234"]),
    st.text(max_size=8),
)
def test_a_negated_widened_or_numbered_name_is_never_the_same(name, change, noise):
    assert compare(name, change.format(name)).by is None
    assert compare(noise + name, noise + name).by == "spelling"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn", "Zl", "Zp"]), min_size=1, max_size=12),
    st.integers(0, 2),
)
def test_any_name_is_written_as_text_and_nothing_else_changes(tmp_path_factory, name, index):
    path = tmp_path_factory.mktemp("edit") / "flow.yaml"
    path.write_text("# 说明\nsteps:\n  - click: Old  # one\n  - {click: 'Old'}\n  - click: \"Old\"\n", "utf-8-sig")
    draft = YamlEditor(path)
    draft.set(("steps", index, "click"), name)
    draft.write()
    names = [step["click"] for step in parse_document(read_source(path)).data["steps"]]
    assert names == [name if at == index else "Old" for at in range(3)]
    assert path.read_bytes().startswith("\ufeff# 说明\n".encode()) and b"  # one\n" in path.read_bytes()


def test_a_value_that_others_share_is_not_edited(tmp_path):
    (path := tmp_path / "flow.yaml").write_text("steps:\n  - click: &ok Old\n  - click: *ok\n")
    with pytest.raises(Uneditable):
        YamlEditor(path).set(("steps", 0, "click"), "New")
