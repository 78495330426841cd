import datetime
import ssl

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

import surefoot
from support.proxies import Proxy
from support.site import Site

PASSPHRASE = "口令-4711"
FORM = "<form method=post action='/reply?event=paid&body=Paid{}'><button>Pay</button></form>"
FLOW = """
    inputs: {{phrase: {{secret: true, default: {phrase}}}}}
    client_certificates: [{{{keys}}}]
    steps: [open: "{url}", {{click: Pay, expect: Paid}}]
"""
P12 = 'file: ann.p12, passphrase: "{{ phrase }}", ca: ca.pem'


@pytest.fixture
def issuer(tmp_path):
    issuer, sealing = trustme.CA(), serialization.BestAvailableEncryption(PASSPHRASE.encode())
    ann = issuer.create_child_ca().issue_cert("ann@example.com")
    key = serialization.load_pem_private_key(ann.private_key_pem.bytes(), None)
    leaf, *chain = (x509.load_pem_x509_certificate(each.bytes()) for each in ann.cert_chain_pems)
    past = {"not_before": datetime.datetime(2020, 1, 1), "not_after": datetime.datetime(2021, 1, 1)}
    files = {
        "ca.pem": issuer.cert_pem.bytes(),
        "ann.p12": pkcs12.serialize_key_and_certificates(b"ann", key, leaf, chain, sealing),
        "ann.crt": b"".join(each.bytes() for each in ann.cert_chain_pems),
        "ann.key": key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, sealing),
        "stranger.pem": trustme.CA().issue_cert("bob@example.com").private_key_and_cert_chain_pem.bytes(),
        "old.pem": issuer.issue_cert("old@example.com", **past).private_key_and_cert_chain_pem.bytes(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    return issuer


@pytest.fixture
def bank(request, issuer):
    """It answers only a client with one of the issuer's certificates."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issuer.issue_cert("127.0.0.1", "localhost").configure_cert(tls)
    issuer.configure_trust(tls)
    tls.verify_mode, tls.maximum_version = ssl.CERT_REQUIRED, getattr(request, "param", ssl.TLSVersion.TLSv1_3)
    with Site(tls) as site:
        site.handle_error = lambda *_: None
        yield site


def flow(keys, url, phrase=PASSPHRASE):
    return FLOW.format(keys=keys, url=url, phrase=phrase)


@pytest.mark.parametrize("keys", [P12, P12.replace("ann.p12", "ann.crt, key: ann.key")])
def test_it_works_with_a_proxy_and_an_allow_list(run, bank, home, keys):
    page = bank.page("<img src=$OTHER/reply?event=out><p>" + "长" * 300_000 + "</p>" + FORM.format(""))
    with Proxy() as proxy:
        result = run(flow(keys, page), allow=["127.0.0.1"], proxy=proxy.url())
    assert (result.status, bank.events) == ("ok", ["paid"])
    assert not any(PASSPHRASE.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("trouble", ["drop=close", "drop=reset", "drop=notify", "status=408"])
def test_a_dropped_write_arrives_once(run, bank, trouble):
    assert run(flow(P12, bank.page(FORM.format(f"&{trouble}")))).status == "unknown"
    assert bank.events == ["paid"]


@pytest.mark.parametrize("bank", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], indirect=True)
def test_a_failure_says_what_to_do(run, bank):
    def message(keys, **settings):
        return run(flow(keys, bank.page("")), **settings).error.message

    assert "refused the client certificate" in message("file: stranger.pem, ca: ca.pem")
    assert '"ca"' in message(P12.removesuffix(", ca: ca.pem"))
    assert "install its issuer" in message(f"{P12}, hosts: [localhost]")
    assert "--client-certificate" in message(f"{P12}, hosts: [localhost]", insecure=True)
    assert bank.requests == []


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("file: ann.p12, passphrase: wrong", "its passphrase is wrong"),
        ("file: ann.p12", "it needs a passphrase"),
        ("file: ann.crt, key: ann.key", "it needs a passphrase"),
        ("file: ann.crt", 'under "key"'),
        ("file: ann.crt, key: stranger.pem", "does not belong"),
        ("file: old.pem", "expired on 2021-01-01"),
        ("file: none.p12", "cannot be read"),
        ("file: flow.yaml", "neither PEM nor PKCS#12"),
        ("file: stranger.pem, ca: ann.p12", "holds no certificate"),
    ],
)
def test_a_wrong_file_is_invalid(problem, issuer, keys, said):
    assert said in problem(flow(keys, "https://bank.test/"))


def test_a_session_takes_one_as_a_setting(new_session, bank, tmp_path, monkeypatch):
    monkeypatch.setenv("SUREFOOT_CERTIFICATE_PASSPHRASE", PASSPHRASE)
    with new_session(client_certificates=[f"127.0.0.1={tmp_path / 'ann.p12'}"], insecure=True) as session:
        assert "Hello" in session.open(bank.page("Hello")).view
    with pytest.raises(surefoot.Invalid, match="HOST=FILE"):
        surefoot.Session(client_certificates=[{"file": "ann.p12"}])
