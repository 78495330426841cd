"""Surefoot and its peers, each driven as its own docs recommend."""

from benchmarks.speed.tools.agent_browser import AgentBrowser
from benchmarks.speed.tools.base import Tool
from benchmarks.speed.tools.libraries import BrowserUse, Playwright, Surefoot
from benchmarks.speed.tools.mcp_servers import PlaywrightMcp, SurefootMcp

__all__ = ["TOOLS", "Playwright", "PlaywrightMcp", "Surefoot", "SurefootMcp"]

TOOLS: dict[str, type[Tool]] = {
    "surefoot": Surefoot,
    "surefoot-mcp": SurefootMcp,
    "playwright": Playwright,
    "playwright-mcp": PlaywrightMcp,
    "browser-use": BrowserUse,
    "agent-browser": AgentBrowser,
}
