import pytest

from surefoot.text.file_contents import why_no_file

SIGN_IN = "<!DOCTYPE html><title>Portal</title><form><input name=u><input type='password'></form>"


@pytest.mark.parametrize(
    ("suffix", "content", "why"),
    [
        (".csv", SIGN_IN.encode(), "sign-in page"),
        (".html", SIGN_IN.encode(), "sign-in page"),
        (".xls", "<html><title>用户登录</title><table><tr><td>请扫描二维码进入系统</table>".encode("gbk"), "用户登录"),
        (".PDF", b"\xef\xbb\xbf\n<!doctype html><div id=app></div>", "web page"),
        (".txt", b"<html><head><title>502 Bad Gateway</title>", "502 Bad Gateway"),
        (".xlsx", '{"code":401,"msg":"认证失败"}'.encode(), "认证失败"),
        (".zip", b"<?xml version='1.0'?><Error><Message>Request has expired</Message></Error>", "expired"),
        (".csv", b"Export failed", "Export failed"),
        (".pdf", b"", "empty"),
    ],
)
def test_a_sign_in_page_or_an_error_is_no_file(suffix, content, why):
    assert why in why_no_file(suffix, content)


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".xls", b"<html xmlns:x='urn:schemas-microsoft-com:office:excel'><table><tr><td>Failed</table>"),
        (".doc", b"<html><body><h1>Offer</h1>"),
        (".html", b"<!doctype html><title>Error rates in March</title>"),
        (".html", b"<!doctype html><title>500 best customers</title>"),
        (".csv", b"id,error"),
        (".csv", b"Status\nFailed\n"),
        (".csv", b""),
        (".json", b'{"errors": 3}'),
        (".log", b"error: disk full"),
        (".xml", b"<?xml version='1.0'?><orders/>"),
        (".pdf", b"%PDF-1.4 error"),
    ],
)
def test_a_real_file_may_be_html_or_speak_of_errors(suffix, content):
    assert why_no_file(suffix, content) is None
