"""Keeping a chat from making links of addresses that came from a page."""

import re

_LINK = re.compile(
    r"://(?P<authority>[^\s/?#\\<>，。；]+)"
    # Chats also link a bare name. A file's name looks alike, so it needs www, a path or a common ending.
    r"|(?<![\w@.-])(?P<name>www\.[\w.-]+|(?:[a-z0-9-]+\.)+(?:[a-z]{2,}(?=/)|(?:com|net|org|cn|io|co|ru|top|xyz)\b))",
    re.IGNORECASE | re.ASCII,
)


def defang_links(text: str, trusted: str) -> str:
    """As `https[:]//example[.]com`, unless `trusted` names the same host."""
    known = {_host(link) for link in _LINK.finditer(trusted)}
    return _LINK.sub(
        lambda link: link[0] if _host(link) in known else link[0].replace("://", "[:]//").replace(".", "[.]"), text
    )


def _host(link: re.Match[str]) -> str:
    return re.sub(r"(:\d+)?[.,;:!'\")\]}]{0,9}$", "", link["authority"] or link["name"]).lower()
