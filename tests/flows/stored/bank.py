import os
from pathlib import Path


def pay(to):
    if to == os.environ.get("BANK_DROPS"):
        raise ConnectionError
    with Path(__file__).with_name("ledger").open("a") as ledger:
        ledger.write(to)
    return f"paid {to}"
