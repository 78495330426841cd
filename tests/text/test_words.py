import pytest

from surefoot.text.outcome_words import rules_out_success, says_failure
from surefoot.text.secret_words import is_password_label, mentions_password, mentions_secret, mentions_secret_or_code
from surefoot.text.words import word_pattern


@pytest.mark.parametrize(
    ("text", "is_failure", "is_no_success"),
    [
        ("Payment declined", True, True),
        ("保存失败", True, True),
        ("This cannot be undone", False, True),
        ("删除后无法恢复", False, True),
        ("We couldn’t find it", True, True),
        ("Saving…", False, True),
        ("Mustard was added", False, False),
        ("保存成功", False, False),
    ],
)
def test_messages(text, is_failure, is_no_success):
    assert (says_failure(text), rules_out_success(text)) == (is_failure, is_no_success)


def test_secrets():
    assert all(map(mentions_password, ["adminPwd", "DB_PASSWORD", "密　码", "登入密碼"]))
    assert all(map(is_password_label, ["New password:", "确认密码："]))
    assert not any(map(is_password_label, ["Password hint", "Passport"]))
    assert mentions_secret("What is your PIN?") and not mentions_secret("Which shipping method?")
    assert mentions_secret_or_code("请输入验证码") and not mentions_secret("请输入验证码")


def test_a_misspelt_list_is_an_error():
    with pytest.raises(KeyError):
        word_pattern("pasword")
