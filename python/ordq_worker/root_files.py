"""A TTree or an RNTuple in a ROOT file, through uproot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ordq_worker.table_files import FileError, Request, TableFile, folded

TREE_CLASSES = ("TTree", "TNtuple", "TNtupleD", "ROOT::RNTuple")
TEXT_TYPES = ("char*", "std::string", "TString")
# Each read unpacks whole baskets or clusters, so it takes several times the rows that are asked.
PARTS_PER_READ = 10


def chosen_tree(file: Any, name: str, path: str) -> Any:
    classes = file.classnames(cycle=False)
    trees = [own for own, of_class in classes.items() if of_class in TREE_CLASSES]
    if not name and len(trees) == 1:
        return file[trees[0]]
    found = classes.get(name.strip("/").partition(";")[0])  # `;2` chooses a cycle.
    if found in TREE_CLASSES:
        return file[name]
    if found:
        cause = f"`{name}` is a {found}, and no table"
    elif name:
        cause = f"the file has no `{name}`"
    else:
        cause = f"the file has {'several trees' if trees else 'no tree'}"
    if trees:
        listed = " or ".join(f"`{own}`" for own in trees[:20])
        raise FileError(cause, f"name the tree {listed}, as in `{path}:{trees[0]}`")
    listed = ", ".join(f"`{own}`" for own in list(classes)[:20]) or "nothing"
    raise FileError(cause, f"give a file with a TTree or an RNTuple; this one has {listed}")


def values_of(name: str, branch: Any, first: int, end: int) -> Any:
    array = branch.array(entry_start=first, entry_stop=end, library="ak")
    if array.ndim > 1 or array.fields:
        raise FileError(
            f"branch `{name}` is jagged or nested: an entry holds `{array.type.content}`",
            "give each event one value in a branch of its own, or leave this one out with ",
            option="drop",
        )
    is_plain = not array.layout.is_option and branch.typename not in TEXT_TYPES
    return array.to_numpy() if is_plain else array.tolist()


def root_file(request: Request) -> TableFile:
    import uproot

    # As a dict, the path is not searched for a colon. No basket is read twice, so none is cached.
    file = uproot.open(
        {request.path: None},
        array_cache=None,
        handler=uproot.MultithreadedFileSource,
        use_threads=False,
    )
    tree = chosen_tree(file, request.tree, request.path.rpartition("/")[2])
    own_names = {path: path.rpartition("/")[2] for path in tree.iterkeys()}
    counts = Counter(own_names.values())
    # A branch within another goes by its own name, unless several have that.
    branches = {own if counts[own] == 1 else path: tree[path] for path, own in own_names.items()}
    wanted = set(map(folded, request.wanted))

    def is_column(name: str, branch: Any) -> bool:
        """`pick` copies all columns of a further file, which it cannot do with jagged ones."""
        is_flat = not {"[", "<"} & set(branch.typename)
        return folded(name) in wanted or (not branch.keys() and (is_flat or request.is_first))

    names = [name for name, branch in branches.items() if is_column(name, branch)]

    def parts(positions: list[int], rows: int) -> Iterator[pd.DataFrame]:
        step = PARTS_PER_READ * rows or tree.num_entries + 1
        for first in range(0, tree.num_entries, step):
            end = min(first + step, tree.num_entries)
            columns = {j: values_of(names[j], branches[names[j]], first, end) for j in positions}
            yield pd.DataFrame(columns, range(first, end))

    kinds = ["text" if branches[name].typename in TEXT_TYPES else "other" for name in names]
    return TableFile(names, kinds, parts)
