"""Fills each `<!-- generated: NAME -->` block of docs/reference from the models, the command line and the routes."""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import typer

from surefoot.cli.app import make_app
from surefoot.console.app import make_api
from surefoot.data.options import TableOptions
from surefoot.flows.flow import FlowFileKeys
from surefoot.flows.language.flow_steps import FLOW_STEPS, FlowKeys, Option, StageKeys, Wording
from surefoot.flows.language.inputs import Input
from surefoot.flows.sites import SiteKeys
from surefoot.text.reasons import EXPLANATIONS
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.descriptions import description_of
from surefoot.vocabulary.settings import FROM_ENVIRONMENT, ClientCertificate, Settings
from surefoot.vocabulary.steps import STEPS, Action, Output
from surefoot.vocabulary.targets import Target

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def code(words):
    return ", ".join(f"`{word}`" for word in words)


def forms_of(schema):
    return schema.get("anyOf", [schema])


def entry(model, name, spellings=()):
    """A list item for one key, with its choices and its default."""
    field = model.model_fields[name]
    if not (text := description_of(model, name)):
        sys.exit(f"{model.__name__}.{name} needs a docstring for the reference")
    schema = model.model_json_schema()
    own = schema.get("properties") or schema["$defs"][model.__name__]["properties"]
    if choices := [choice for form in forms_of(own[field.alias or name]) for choice in form.get("enum", ())]:
        text += f" One of {code(choices)}."
    if field.default and type(field.default) in (str, int) and "default" not in text:
        text += f" Default: `{field.default}{'s' if name.endswith('timeout') else ''}`."
    return f"- {code([field.alias or name, *spellings])}: {text}"


def keys(model, *without):
    """Without the keys of those other models, which are listed elsewhere."""
    return [
        entry(model, name) for name in model.model_fields if not any(has_same(each, model, name) for each in without)
    ]


def has_same(other, model, name):
    return name in other.model_fields and description_of(model, name) in (description_of(other, name), None)


def steps(kinds):
    for verb, kind in kinds.items():
        own = keys(kind, Action if issubclass(kind, Action) else Output, TableOptions)
        head = next(line for line in own if line.startswith(f"- `{verb}`"))
        yield head.replace(f"`{verb}`", f"**`{verb}`**", 1)
        yield from (f"  {line}" for line in own if line != head)


def shared_keys():
    yield from ("Any step on the page takes these:", "", *keys(Output), "")
    yield from ("Actions, which are those from `open` to `close_tab`, also take these:", "", *keys(Action, Output), "")
    yield from ("In a flow, any step takes `when`, and actions take `once` and `verify`:", "", *keys(FlowKeys))


def all_commands():
    found = [("surefoot", typer.main.get_command(make_app()))]
    for words, command in found:
        found += [(f"{words} {name}", inner) for name, inner in getattr(command, "commands", {}).items()]
    return dict(found)


def flags_of(command):
    return [each for each in command.params if each.opts[0].startswith("-")]


def flag_entry(flag):
    usage = " ".join(filter(None, ("/".join([*flag.opts, *flag.secondary_opts]), flag.metavar)))
    default = f" Default: `{flag.default}`." if type(flag.default) is int else ""
    return f"- `{usage}`: {flag.help}{default}"


def run_flags(model):
    """The flag of `surefoot run` for each of the model's fields that has one."""
    flags = {flag.opts[0]: flag for flag in flags_of(all_commands()["surefoot run"])}
    spelled = {name: name.replace("_", "-") for name in model.model_fields}
    tried = ((name, each) for name, it in spelled.items() for each in (f"--{it}", f"--no-{it}", f"--{it[:-1]}"))
    return {name: flags[each] for name, each in tried if each in flags}


def options(model, variables=()):
    flags = run_flags(model)
    for name in model.model_fields:
        spellings = flags[name].opts if name in flags else []
        yield entry(model, name, [*spellings, *([f"SUREFOOT_{name.upper()}"] if name in variables else [])])


def commands():
    listed = {words: it for words, it in all_commands().items() if flags_of(it) or not hasattr(it, "commands")}
    elsewhere = {flag_entry(flag) for model in (Settings, TableOptions) for flag in run_flags(model).values()}
    uses = Counter(flag_entry(flag) for command in listed.values() for flag in flags_of(command))
    shared = [line for line, count in uses.items() if count > 1 and line not in elsewhere]
    for words, command in listed.items():
        arguments = [each for each in command.params if each not in flags_of(command)]
        named = [flag for flag in flags_of(command) if flag_entry(flag) in {*elsewhere, *shared}]
        also = f" Takes {code(flag.opts[0] for flag in named)}." if named else ""
        yield from (f"### `{' '.join([words, *(each.metavar for each in arguments)])}`", "", command.help + also, "")
        own = [f"- `{each.metavar}`: {each.help}" for each in arguments if each.help]
        own += [flag_entry(flag) for flag in flags_of(command) if flag not in named]
        yield from (*own, "") if own else ()
    yield from ("## Shared flags", "", *shared)


def route_entry(route, operation, schemas):
    if "description" not in operation:
        sys.exit(f"{route} needs a docstring for the reference")
    roles = [role for scheme in operation["security"] for scopes in scheme.values() for role in scopes]
    names = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
    for body in operation.get("requestBody", {}).get("content", {}).values():
        for form in forms_of(body["schema"]):
            fields = schemas.get(form.get("$ref", "").rpartition("/")[2], {}).get("properties", ())
            names += [name for name in fields if name not in TableOptions.model_fields]
    return f"- `{route}` ({', '.join(roles)}): {operation['description']}" + (f" Takes {code(names)}." if names else "")


def routes():
    api, groups = make_api().openapi(), defaultdict(list)
    for path, methods in api["paths"].items():
        for method, it in methods.items():
            groups[it["tags"][0]].append(route_entry(f"{method.upper()} {path}", it, api["components"]["schemas"]))
    for tag, lines in groups.items():
        yield from (f"### {tag.capitalize()}", "", *lines, "")


BLOCKS = {
    "page_steps": lambda: steps(STEPS),
    "flow_steps": lambda: steps(FLOW_STEPS),
    "shared_keys": shared_keys,
    "option_keys": lambda: keys(Option),
    "flow_keys": lambda: keys(FlowFileKeys, Wording),
    "site_keys": lambda: keys(SiteKeys, FlowFileKeys),
    "wording_keys": lambda: keys(Wording),
    "stage_keys": lambda: keys(StageKeys),
    "input_keys": lambda: keys(Input),
    "target_keys": lambda: keys(Target),
    "condition_keys": lambda: keys(Condition),
    "certificate_keys": lambda: keys(ClientCertificate),
    "reading_options": lambda: options(TableOptions),
    "settings": lambda: options(Settings, FROM_ENVIRONMENT),
    "reasons": lambda: (f"- `{reason}`: {each.headline}." for reason, each in EXPLANATIONS.items()),
    "commands": commands,
    "routes": routes,
}


def filled(block):
    text = "\n".join(BLOCKS[block[2]]()).strip()
    return f"{block[1]}\n{text}\n\n{block[3]}"


def main():
    for page in sorted(FOLDER.glob("*.md")):
        old = page.read_text("utf-8")
        new = BLOCK.sub(filled, old)
        if new != old:
            if "--check" in sys.argv:
                sys.exit(f"docs/reference/{page.name} is out of date; run scripts/reference")
            page.write_text(new, "utf-8")


if __name__ == "__main__":
    main()
