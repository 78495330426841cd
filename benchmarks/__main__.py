"""scripts/bench: one part of the benchmark, or with none named, the scenarios and then speed and size."""

import importlib
import sys
from pathlib import Path

PARTS = {
    "scenarios": "six jobs under seeded chaos, beside plain Playwright",
    "speed": "time, tokens and memory, beside four other tools",
    "outcomes": "false oks, false alarms and repeats, on real applications",
    "miniwob": "the built-in agent on MiniWoB++, with a model of yours",
    "tables": "reading long tables",
    "batch": "memory over a long batch",
    "healing": "seeded changes to real pages",
    "audit": "verdicts on generated actions",
    "service": "a worker's start, takeover and memory, and a fleet under faults",
    "daily": "the main example for five troubled days, on applications of yours",
    "console": "the console's requests on a large journal",
}
_USAGE = "usage: scripts/bench [PART [OPTIONS]]\n\n" + "".join(f"  {name:11}{what}\n" for name, what in PARTS.items())
_USAGE += "\nWith no part, it runs scenarios and speed. Each part has --help."


def main(arguments: list[str]) -> int:
    if not arguments:
        return max(_run("scenarios", []), _run("speed", []))
    if arguments[0] in PARTS:
        return _run(arguments[0], arguments[1:])
    wants_help = arguments[0] in ("-h", "--help")
    print(_USAGE if wants_help else f'There is no part "{arguments[0]}".\n\n{_USAGE}')
    return 0 if wants_help else 2


def _run(part: str, arguments: list[str]) -> int:
    status: int = importlib.import_module(f"benchmarks.{part}").main(arguments)
    if status == 130:  # Ctrl-C ends the parts that would follow, too.
        sys.exit(status)
    return status


if __name__ == "__main__":
    # The benchmarks use the tests' servers and pages.
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    sys.exit(main(sys.argv[1:]))
