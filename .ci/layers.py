"""Checks the imports of the library and of the binary.

Each folder of the library imports only from lower layers. In both, nothing is imported through the
root file, and the files and folders inside a folder do not import each other in a circle."""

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
EXEMPT = {"bin", "tests", "lib.rs", "main.rs", "crosscheck.rs"}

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


def modules_in(root: Path) -> dict[Module, str]:
    """The code of each module of a crate. A folder without a mod.rs, and the root, have none."""
    files = [path.relative_to(root) for path in sorted(root.rglob("*.rs"))]
    files = [path for path in files if path.parts[0] not in EXEMPT]
    folders = {path.parent.parts: "" for path in files} | {(): ""}
    return folders | {module_of(path): code_of(root / path) for path in files}


def layer_errors(modules: dict[Module, str]) -> Iterator[str]:
    for module, code in modules.items():
        if module and module[0] not in RANK:
            yield f"{'/'.join(module)}: is in no layer"
            continue
        for path in imported(module, code):
            if path[0] != module[0] and RANK.get(path[0], -1) >= RANK[module[0]]:
                yield f"{'/'.join(module)}: imports `{path[0]}`, which is not in a lower layer"


def circle_errors(modules: dict[Module, str]) -> Iterator[str]:
    # For each folder, what each of its files and folders imports of the others.
    siblings: dict[Module, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for module, code in modules.items():
        for path in imported(module, code):
            source = defining(path, modules)
            if not source:
                yield f"{'/'.join(module)}: imports `{path[0]}` through the root file"
            for depth, (own, other) in enumerate(zip(module, source, strict=False)):
                if own != other:
                    siblings[module[:depth]][own].add(other)
                    break
    for folder, imports in siblings.items():
        try:
            graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            yield f"{'/'.join(folder)}: a circle: {' imports '.join(reversed(error.args[1]))}"


if __name__ == "__main__":
    src = Path(__file__).parent.parent / "src"
    library, binary = modules_in(src), modules_in(src / "bin" / "gridscan")
    found = [*layer_errors(library), *circle_errors(library), *circle_errors(binary)]
    print("\n".join(found) or "the layers hold")
    sys.exit(bool(found))
