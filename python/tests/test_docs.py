"""The examples of the docstrings, the README and the manual, with its Dask recipes."""

import doctest
import importlib
import pkgutil
import re

import gridscan


def test_docstrings():
    names = [f"gridscan.{module.name}" for module in pkgutil.iter_modules(gridscan.__path__)]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["gridscan", *names]]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 10


def test_pages(project, monkeypatch):
    monkeypatch.chdir(project)
    for page in ("README.md", "python/README.md", "docs/python.md"):
        blocks = re.findall(r"```pycon\n(.*?)```", (project / page).read_text(), re.DOTALL)
        test = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
        result = doctest.DocTestRunner().run(test)
        assert result.failed == 0 and result.attempted > 2
