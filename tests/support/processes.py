"""Waiting on other processes, which send no events."""

import time

import psutil


def wait_until(condition, seconds=60):
    """It asks less often as it goes on, since asking takes the processor from what it waits for."""
    began = time.monotonic()
    while not condition():
        waited = time.monotonic() - began
        assert waited < seconds, "it never came to hold"
        time.sleep(min(0.02 + waited / 10, 0.25))


def is_gone(process):
    """A zombie counts: in a container, nothing may ever collect an orphan."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until_gone(processes):
    wait_until(lambda: all(map(is_gone, processes)))
