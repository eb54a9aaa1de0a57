"""Checks the imports in src/: each folder imports only from lower layers, and never through lib.rs,
and the files and folders inside a folder do not import each other in a circle."""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# Folders on one line may not import each other. docs/architecture.md says what each holds.
LAYERS = [
    ["error"],
    ["simd", "exec"],
    ["board", "source"],
    ["text"],
    ["batch"],
    ["stream", "sink"],
    ["column"],
    ["format"],
    ["scanner"],
]
RANK = {folder: rank for rank, folders in enumerate(LAYERS) for folder in folders}
# These are no part of the library.
EXEMPT = {"bin", "tests", "lib.rs", "crosscheck.rs"}

Module = tuple[str, ...]
PATH = r"(?:\w+::)+(?:\w+|\*|\{(?:[^{}]|\{[^{}]*\})*\})"


def module_of(path: Path) -> Module:
    return path.parent.parts if path.name == "mod.rs" else path.with_suffix("").parts


def code_of(path: Path) -> str:
    return re.sub(r"//.*", "", path.read_text().partition("#[cfg(test)]\nmod tests")[0])


def spelled_out(path: str) -> Iterator[Module]:
    """Each path that one with braces stands for."""
    stem, _, inside = path.partition("{")
    for item in re.findall(rf"{PATH}|\w+", inside) if inside else [""]:
        for rest in spelled_out(item) if item else [()]:
            yield tuple(name for name in (*stem.split("::"), *rest) if name not in ("", "self"))


def imported(module: Module, code: str) -> Iterator[Module]:
    """The paths in a module that start outside it, from the crate's root."""
    for found in re.findall(rf"(?<![\w:])(?<!in )(?=crate::|super::){PATH}", code):
        for path in spelled_out(found):
            ups = path.count("super")
            yield path[1:] if path[0] == "crate" else module[: len(module) - ups] + path[ups:]


def defining(path: Module, modules: dict[Module, str]) -> Module:
    """The module that a path leads to, also by way of what a mod.rs passes on."""
    module = next(path[:end] for end in range(len(path), -1, -1) if path[:end] in modules)
    for found in re.findall(rf"\buse ({PATH});", modules[module]):
        for passed in spelled_out(found):
            if passed[-1:] == path[len(module) :][:1] and module + passed[:1] in modules:
                return defining(module + passed, modules)
    return module


def layer_faults(module: Module, path: Module) -> Iterator[str]:
    if path[0] not in RANK:
        yield f"{'/'.join(module)}: imports `{path[0]}` through lib.rs"
    elif path[0] != module[0] and RANK[path[0]] >= RANK[module[0]]:
        yield f"{'/'.join(module)}: imports `{path[0]}`, which is not in a lower layer"


def faults(src: Path) -> Iterator[str]:
    files = [
        path for path in sorted(src.rglob("*.rs")) if path.relative_to(src).parts[0] not in EXEMPT
    ]
    modules = {module_of(path.relative_to(src)): code_of(path) for path in files} | {(): ""}
    # For each folder, what each of its files and folders imports of the others.
    siblings: dict[Module, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for module, code in modules.items():
        if module and module[0] not in RANK:
            yield f"{'/'.join(module)}: is in no layer"
            continue
        for path in imported(module, code):
            yield from layer_faults(module, path)
            for depth, (own, other) in enumerate(
                zip(module, defining(path, modules), strict=False)
            ):
                if own != other:
                    siblings[module[:depth]][own].add(other)
                    break
    for folder, imports in siblings.items():
        try:
            graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            yield f"{'/'.join(folder)}: a circle: {' imports '.join(reversed(error.args[1]))}"


if __name__ == "__main__":
    found = list(faults(Path(__file__).parent.parent / "src"))
    print("\n".join(found) or "the layers hold")
    sys.exit(bool(found))
