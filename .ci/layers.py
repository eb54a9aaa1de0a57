"""Checks that each folder of src/ imports only from lower layers, and never through lib.rs."""

import re
import sys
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
# These are no part of the product.
EXEMPT = {"bin", "tests", "lib.rs", "crosscheck.rs"}


def imported(source: str, depth: int) -> Iterator[str]:
    """The first name of each path from the crate's root, in a module so far below that."""
    code = re.sub(r"//.*", "", source.partition("#[cfg(test)]\nmod tests")[0])
    root = "crate::|" + "super::" * depth
    yield from re.findall(rf"(?<![\w:])(?:{root})(\w+|[{{*])", code)


def faults(src: Path) -> Iterator[str]:
    for path in sorted(src.rglob("*.rs")):
        parts = path.relative_to(src).parts
        if parts[0] in EXEMPT:
            continue
        if parts[0] not in RANK:
            yield f"{path}: is in no layer"
            continue
        for name in imported(path.read_text(), len(parts) - (path.name == "mod.rs")):
            if name not in RANK:
                yield f"{path}: imports `{name}` through lib.rs"
            elif name != parts[0] and RANK[name] >= RANK[parts[0]]:
                yield f"{path}: imports `{name}`, which is not in a lower layer"


if __name__ == "__main__":
    found = list(faults(Path(__file__).parent.parent / "src"))
    print("\n".join(found) or "the layers hold")
    sys.exit(bool(found))
