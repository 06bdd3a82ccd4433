"""Open whatever can tag: a run, a kind with its argument, or a function."""

import os
import re
from collections.abc import Callable
from copy import copy
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from nerclust.errors import DataError, UsageError, kind_of
from nerclust.formats.in_memory import checked_path
from nerclust.io.files import StrPath, StrPaths, is_path
from nerclust.runs.folder import RUNS
from nerclust.runs.run import open_run
from nerclust.taggers import kinds
from nerclust.taggers.function import FunctionStep
from nerclust.taggers.tagger import Tagger

AnyTagger = StrPath | Tagger | Callable[[Any], Any]

_KIND = re.compile(r"([a-z]\w+):(.*)", re.DOTALL)


def open_tagger(
    name: AnyTagger,
    *,
    rules: StrPaths = (),
    threshold: float | None = None,
    encoding: str = "utf-8",
    cache: StrPath | None = None,
    threads: int | None = None,
) -> Tagger:
    """Open a tagger of any kind.

    Args:
        name: A run folder, `rules:FILE`, `spacy:NAME`, `hf:NAME`, or a function from a list of
            texts to the spans of each.
        rules: Files of names and patterns that are always an entity, or never one.
        threshold: Mark every token whose chance of being in an entity is above this.
        encoding: The encoding of the rules.
        cache: If it is a run with an encoder, a folder that keeps its states for later commands.
        threads: How many cores that encoder or a Hugging Face model uses; by default all.

    >>> _ = Path("names.tsv").write_text("Bad Ems\\tLOC\\n")
    >>> [span.key for span in open_tagger("rules:names.tsv").entities("In BAD EMS.")]
    [(3, 10, 'LOC')]
    >>> open_tagger(lambda texts: [[(0, 3, "PER")] for text in texts]).entities("Ida ruft.")[0].text
    'Ida'
    """
    tagger: Tagger
    if isinstance(name, str) and (named := _KIND.fullmatch(name)) and not Path(name).is_dir():
        tagger = _of_kind(named[1], named[2], encoding)
        tagger.model.threads = threads
    elif is_path(name):
        tagger = open_run(name, cache=cache, threads=threads)
    elif isinstance(name, Tagger):
        tagger = copy(name)
    elif callable(name):
        tagger = Tagger(FunctionStep(name), "a function")
    else:
        raise UsageError(
            'a tagger is a run or its folder, a name such as "rules:names.tsv", or a function from '
            f"texts to spans; not {kind_of(name)}"
        )
    return tagger.add_steps(rules, threshold, encoding)


def names_tagger(given: object) -> bool:
    """Whether an argument that may also be labelled data is a tagger."""
    if isinstance(given, Tagger) or callable(given):
        return True
    if isinstance(given, str) and (named := _KIND.fullmatch(given)) and named[1] in _kinds():
        return True
    return is_path(given) and RUNS.holds(checked_path(given, "run"))


def _kinds() -> list[str]:
    return sorted(module.name for module in iter_modules(kinds.__path__))


def _of_kind(kind: str, argument: str, encoding: str) -> Tagger:
    if kind not in _kinds():
        known = ", ".join(f"`{known}:`" for known in _kinds())
        raise DataError(
            f"no such folder, and no kind of tagger is called `{kind}:`; there are {known}"
        )
    if not argument:
        raise UsageError(f"`{kind}:` needs a name or a file after its colon")
    argument = os.path.expanduser(argument)  # noqa: PTH111  A shell leaves this `~` alone.
    step = import_module(f"{kinds.__name__}.{kind}").open_step(argument, encoding)
    tagger = Tagger(step, f"{kind}:{Path(argument).name}")
    tagger.source_files = [argument]
    return tagger
