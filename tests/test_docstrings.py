"""The examples in docstrings run, beside the bundled sample, and public arguments are described."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import nerclust
from nerclust import translation
from nerclust.formats.options import Reading

PACKAGE = Path(nerclust.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if re.search(">>> (?!.*SKIP)", path.read_text("utf-8"))
]
PUBLIC = [getattr(package, name) for package in (nerclust, translation) for name in package.__all__]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_give_what_they_show(name, sample_here, run, clusters):
    names = {"nerclust": nerclust, "Path": Path, "run": run, "clusters": clusters}
    if name.startswith("nerclust.translation"):
        translation.train(["text.de", "text.en"], "model")
        names["translator"] = "model"
    results = doctest.testmod(import_module(name), extraglobs=names)
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize("function", list(filter(inspect.isfunction, PUBLIC)))
def test_a_public_function_describes_each_argument_and_has_an_example(function):
    names = [*inspect.signature(function).parameters]
    if function is nerclust.read_documents:
        names[-1:] = Reading.__optional_keys__
    assert ">>> " in function.__doc__
    assert [name for name in names if f"{name}: " not in function.__doc__] == []
