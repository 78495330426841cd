"""The manual against the product, with no browser: its flows, commands and links, and the words that it must explain."""

import ast
import functools
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
import typer
from markdown_it import MarkdownIt

from surefoot.cli.app import make_app
from surefoot.flows.flow import FlowFileKeys, load_flow
from surefoot.flows.language.document import parse_document
from surefoot.flows.language.flow_steps import FLOW_STEPS, FlowKeys, Option, StageKeys
from surefoot.flows.language.inputs import Input
from surefoot.flows.language.sandbox import Sandbox
from surefoot.flows.language.source import Source
from surefoot.flows.language.written_step import read_block
from surefoot.flows.sites import SiteKeys, load_site
from surefoot.models.shapes import parse_shape
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Reason
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.steps import STEPS
from surefoot.vocabulary.targets import Target

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/**/*.md")),
    ROOT / "examples/README.md",
    ROOT / "src/surefoot/mcp/SKILL.md",
]


@functools.cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def blocks(language):
    return [
        (page, token) for page in PAGES for token in tokens(page) if token.type == "fence" and token.info == language
    ]


def spans(page):
    return [token.content for token in tokens(page) if token.type == "code_inline"]


class Anywhere:
    """The surroundings of steps that are shown without their flow."""

    def __init__(self, document):
        self.document = document

    def with_named_targets(self, place, data):
        return data

    def site_opened(self, address):
        return None

    def routine(self, place, name):
        return None


def check_yaml(text, path):
    """A block is some steps, a site, a flow, some keys of a flow, or the shape of a model's answer."""
    document = parse_document(Source(str(path), text))
    if isinstance(document.data, list):
        read_block(Anywhere(document), ("steps",), document.data)
    elif "url" in document.data:
        path.write_text(text, "utf-8")
        load_site(path)
    elif document.data.keys() & {"steps", "stages"}:
        assert not load_flow(Source(str(path), text)).unknown, text
    elif document.data.keys() & FlowFileKeys.model_fields:
        load_flow(Source(str(path), f"{text}steps: [reload]"))
    else:
        parse_shape(document.data)


def test_every_yaml_block_is_valid(tmp_path):
    """One that starts with `# NAME.yaml` is that file for the others."""
    found = blocks("yaml")
    for _, block in found:
        if name := re.match(r"# (\S+\.yaml)\n", block.content):
            (tmp_path / name[1]).write_text(block.content, "utf-8")
    for page, block in found:
        check_yaml(block.content, tmp_path / f"{page.stem.replace('-', '_')}_{block.map[0] + 1}.yaml")
    assert len(found) > 20


def test_every_python_and_json_block_parses():
    for page, block in blocks("python"):
        compile(block.content, page.name, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    for _, block in blocks("json"):
        rest = block.content
        while rest := rest.strip():
            rest = rest[json.JSONDecoder().raw_decode(rest)[1] :]


@functools.cache
def commands():
    """Each command's words, with its flags."""
    found, waiting = {}, [((), typer.main.get_command(make_app()))]
    for words, command in waiting:
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if flag[0] == "-"}
        found[words] = flags | {"--help"}
        waiting += [((*words, name), inner) for name, inner in getattr(command, "commands", {}).items()]
    return found


def faults_in(line):
    for rest in re.findall(r"(?:^|[\s/])surefoot ((?!-- )(?:(?! && | \| ).)+)", line):
        words = shlex.split(rest, comments=True)
        command = max((known for known in commands() if tuple(words[: len(known)]) == known), key=len)
        after = words[len(command) :]
        is_group = any(known[:-1] == command for known in commands() if known)
        if is_group and after and after[0][0].islower():
            yield f"no command {after[0]}"
        yield from (
            f"no flag {word}"
            for word in after
            if word[:2] == "--" and word.partition("=")[0] not in commands()[command]
        )


def test_every_command_line_names_real_commands_and_flags():
    lines = [(page, line) for page, block in blocks("sh") for line in block.content.replace("\\\n", " ").splitlines()]
    lines += [(page, span) for page in PAGES for span in spans(page)]
    ours = [(page.name, line) for page, line in lines if not line.startswith("claude mcp add --")]
    assert [(page, line, fault) for page, line in ours for fault in faults_in(line)] == []
    assert list(faults_in("A=1 surefoot rum f && bin/surefoot run f --agian")) == ["no command rum", "no flag --agian"]


def anchors(page):
    """As GitHub makes them."""
    found = tokens(page)
    headings = [found[index + 1].content for index, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    links = [
        token.attrs.get("href") or token.attrs["src"] for token in tokens(page) if token.type in ("link_open", "image")
    ]
    for link in (link for link in links if "://" not in link):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_word_of_the_product_is_in_the_manual():
    models = (
        *STEPS.values(),
        *FLOW_STEPS.values(),
        FlowKeys,
        Option,
        FlowFileKeys,
        StageKeys,
        SiteKeys,
        Input,
        Target,
        Condition,
    )
    words = {field.alias or name for model in models for name, field in model.model_fields.items()} - {"ref"}
    words |= {*get_args(Reason), *filter(str.isidentifier, Sandbox().filters)}
    words |= {word for command, flags in commands().items() for word in (*command, *flags)}
    written = {word for page in PAGES for span in spans(page) for word in re.findall(r"[\w-]+", span)}
    written |= {word for _, block in blocks("sh") for word in block.content.split()}
    assert words - written == set()
    spellings = {
        name: {name, f"--{name.replace('_', '-')}", f"SUREFOOT_{name.upper()}"} for name in Settings.model_fields
    }
    assert [name for name in spellings if not spellings[name] & written] == []


def test_the_readme_links_to_every_page():
    links = {token.attrs["href"] for token in tokens(ROOT / "README.md") if token.type == "link_open"}
    assert {page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")} - links == set()


@pytest.mark.slow
def test_the_generated_reference_is_up_to_date():
    done = subprocess.run([sys.executable, ROOT / "scripts/reference.py", "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
