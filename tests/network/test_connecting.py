import pytest

from support.sessions import refused
from surefoot.network.proxy.bypass import bypasses_proxy
from surefoot.network.proxy.pending_requests import HostPort


@pytest.mark.parametrize(
    ("rules", "direct", "proxied"),
    [
        ("10.0.0.0/8", "10.2.3.4", "110.2.3.4"),
        ("a.test; 172.16.5.1/12", "172.31.0.1", "172.32.0.1"),
        ("[fd00::]/8", "fd12::1", "10.0.0.1"),
        ("[fd00::1]:443", "fd00:0::1", "fd00::2"),
        ("*.Corp.test", "a.b.corp.test", "corp.test"),
        ("corp.test", "wiki.corp.test", "notcorp.test"),
        ("192.168.*", "192.168.1.9", "192.169.1.9"),
        ("<local>", "wiki", "wiki.test"),
        ("*.a.test:443,*.b.test:80", "x.a.test", "x.b.test"),
        ("https://a.test,http://b.test", "a.test", "b.test"),
        ("10.0.0.0/99,[,.,:,内网.test", "xn--v6q792i.test", "10.0.0.1"),
    ],
)
def test_no_proxy(monkeypatch, rules, direct, proxied):
    monkeypatch.setenv("no_proxy", rules)
    assert [bypasses_proxy(HostPort(host, 443)) for host in (direct, proxied)] == [True, False]


def test_a_certificate_error_says_what_to_do(session, secure_site):
    with refused("navigation", "ERR_CERT_AUTHORITY_INVALID", "install its issuer", "--insecure"):
        session.open(secure_site.page(""))
