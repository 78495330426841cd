"""Steps in a browser that a user started."""

import pytest

import surefoot

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "field",
    [
        "<label>Invoice <input type=file name=f></label>",
        "<input type=file name=f hidden><button type=button onclick=f.click()>Invoice</button>",
    ],
)
def test_an_irreversible_upload_arrives_whole_and_once(cdp, site, tmp_path, field):
    (tmp_path / "发票.txt").write_text("forty-two")
    page = site.page(
        f"<form method=post enctype=multipart/form-data action='/reply?event=sent&drop=1'>{field}<button>Send</button></form>"
    )
    with pytest.raises(surefoot.OutcomeUnknown), surefoot.Session(cdp=cdp, timeout=20) as session:
        session.open(page)
        session.upload("Invoice", tmp_path / "发票.txt")
        session.click("Send", irreversible=True, expect="Thanks")
    assert site.events == ["sent"]
    assert b"forty-two" in next(request.body for request in site.requests if request.method == "POST")


def test_popups_dialogs_and_downloads_work(cdp, site):
    site.page("<a href='/reply?attach=a.txt&body=whole' onclick=\"return confirm('Sure?')\">Get</a>", "popup")
    with surefoot.Session(cdp=cdp, timeout=20) as session:
        session.open(site.page("<a href=/popup target=_blank>More</a>"))
        session.click("More")
        assert session.download("Get", dialog="accept").output.read_text() == "whole"


def test_a_scripts_write_is_judged_and_arrives_once(cdp, site):
    button = "<button onclick=\"fetch('/reply?event={0}&{1}', {{method: 'PUT'}})\">{0}</button>"
    with surefoot.Session(cdp=cdp, timeout=20) as session:
        session.open(site.page(button.format("Blue", "status=500") + button.format("Green", "drop=1")))
        for name in ("Blue", "Green"):
            with pytest.raises(surefoot.OutcomeUnknown):
                session.click(name)
    assert site.events == ["Blue", "Green"]
