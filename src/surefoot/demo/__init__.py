"""A practice back office, and a flow to run on it. It needs no network and no key."""

from pathlib import Path

from surefoot.demo.office import BackOffice

FLOW = Path(__file__).with_name("flow.yaml")

__all__ = ["FLOW", "BackOffice"]
