"""Describe what programs can rely on: commands, flags, public names, arguments and JSON keys."""

import dataclasses
import inspect
import json
import shutil
from pathlib import Path

import typer.main

import nerclust
from nerclust import cli, translation

PLAN = """
[ner]
train = "test.conll"
dev = "test.conll"
test = "test.conll"
[[rows]]
name = "x"
files = ["parallel.de", "parallel.en"]
k = 4
"""
WRITERS = [
    "cluster parallel.de parallel.en -k 4 --drop-diagonal -o clusters",
    "train-ner test.conll --dev train.conll --test train.conll --clusters clusters"
    " --algorithm pa -o run",
    "align parallel.de parallel.en --save aligner -o links",
    "mt train parallel.de parallel.en -o translator",
    "experiment plan.toml --threads 1 -o study",
]
WRITTEN = [
    *(f"{folder}/meta.json" for folder in ("clusters", "run", "aligner", "translator")),
    "run/metrics.json",
    "study/results.json",
]
PRINTERS = [
    "check test.conll --clusters clusters --json",
    "compare run run --json",
    "evaluate run test.conll --json",
    "evaluate run/dev.predictions.conll --json",
    "links score links links --json",
    "tag run sentence --format jsonl",
]


def commands(command=None, name="nerclust"):
    """For each command, its flags by spelling and its arguments by position."""
    command = command or typer.main.get_command(cli.app)
    described, position = {}, 0
    for each in command.params:
        is_option = each.param_type_name == "option"
        position += not is_option
        for spelling in each.opts if is_option else [f"argument {position}"]:
            described[spelling] = {
                "required": each.required,
                "default": repr(each.default),
                "repeats": each.multiple or each.nargs == -1,
                "switch": is_option and each.is_flag,
            }
    found = {name: described}
    for child, subcommand in getattr(command, "commands", {}).items():
        found |= commands(subcommand, f"{name} {child}")
    return found


def parameters(function):
    """Keyword-only parameters are keyed by name, and the others by position and name."""
    return {
        (each.name if each.kind == each.KEYWORD_ONLY else f"{position}: {each.name}"): {
            "required": each.default is each.empty
            and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD),
            "default": None if each.default is each.empty else repr(each.default),
            "repeats": each.kind == each.VAR_POSITIONAL,
        }
        for position, each in enumerate(inspect.signature(function).parameters.values())
    }


def python_names():
    found = {}
    for package in nerclust, translation:
        for name in package.__all__:
            value, path = getattr(package, name), f"{package.__name__}.{name}"
            is_error = isinstance(value, type) and issubclass(value, Exception)
            found[path] = {} if is_error else parameters(value)
            if dataclasses.is_dataclass(value):
                found |= {f"{path}.{field.name}": {} for field in dataclasses.fields(value)}
            for member, content in vars(value).items() if isinstance(value, type) else ():
                if not member.startswith("_"):
                    is_method = inspect.isfunction(content)
                    found[f"{path}.{member}"] = parameters(content) if is_method else {}
    return found


def key_paths(value, path=""):
    if isinstance(value, dict):
        below = (key_paths(item, f"{path}/{key}") for key, item in value.items())
    else:
        below = (key_paths(item, path) for item in value) if isinstance(value, list) else ()
    return {path}.union(*below)


def json_keys(command, sample):
    """Runs commands in the current folder. `command` takes their words and returns the output."""
    shutil.copytree(sample, ".", dirs_exist_ok=True)
    Path("plan.toml").write_text(PLAN)
    Path("sentence").write_text("Er wohnt in Hamburg .")
    for words in WRITERS:
        command(*words.split())
    texts = {name: Path(name).read_text("utf-8") for name in WRITTEN}
    texts |= {words: command(*words.split()) for words in PRINTERS}
    return {name: sorted(key_paths(json.loads(text))) for name, text in texts.items()}
