"""A Parquet file, or a folder of them as Spark, pyarrow and polars write it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from ordq_worker.table_files import FileError, Request, TableFile, folded

# Delta Lake, Hudi and Iceberg keep deleted rows in their files, and list the valid ones here.
TRANSACTION_LOGS = ("_delta_log", ".hoodie", "metadata/*.metadata.json")


@dataclass(frozen=True)
class Field:
    """A column of the file, or a part of one: `a.b[0]` has the `steps` ("a", "b", 0)."""

    name: str
    steps: tuple[Any, ...]
    type: Any

    def child(self, step: str | int, of_type: Any) -> Field:
        name = f"{self.name}[{step}]" if isinstance(step, int) else f"{self.name}.{step}"
        return Field(name, (*self.steps, step), of_type)

    def kind(self) -> str:
        outermost = str(self.type).partition("<")[0]
        return (
            "category"
            if outermost == "dictionary"
            else "text"
            if "string" in outermost
            else "other"
        )


def files_below(folder: Path) -> Iterator[Path]:
    """Markers such as `_SUCCESS` are no data, and Hive's files have no extension."""
    for entry in folder.iterdir():
        if entry.name.startswith(("_", ".")) and "=" not in entry.name:
            continue
        if entry.is_dir():
            yield from files_below(entry)
        elif {".parquet", ".parq", ".pq"} & set(entry.suffixes) or re.fullmatch(
            r"\d[^.]*", entry.name
        ):
            yield entry


def part_files(path: Path) -> dict[Path, dict[str, str | None]]:
    """In the order of their numbers, each with the values of its folders `key=value`."""
    if not path.is_dir():
        return {path: {}}
    if any(any(path.glob(log)) for log in TRANSACTION_LOGS):
        cause = "the folder has a transaction log, so its files may hold deleted rows"
        raise FileError(cause, "export the table as plain Parquet")
    found = list(files_below(path))
    if not found:
        raise FileError("the folder holds no Parquet files", "give the files that hold the rows")
    found.sort(key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file)))
    return {
        file: {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, value in re.findall(r"([^/=]+)=([^/]*)/", str(file.relative_to(path)))
        }
        for file in found
    }


def is_list(of_type: Any) -> bool:
    return "list" in str(of_type).partition("<")[0]


def fields_within(field: Field, wanted: list[str]) -> Iterator[Field]:
    """The members of a struct. Of a list or a map, the whole and the parts that `wanted` names
    reach into, and a list's first item."""
    import pyarrow as pa

    if pa.types.is_struct(field.type):
        for member in field.type:
            yield from fields_within(field.child(member.name, member.type), wanted)
        return
    yield field
    if not pa.types.is_nested(field.type):
        return
    start = len(folded(field.name))
    rests = [name[start:] for name in wanted if folded(name[:start]) == folded(field.name)]
    if is_list(field.type):
        indices = {int(found[1]) for rest in rests if (found := re.match(r"\[(\d+)\]", rest))}
        for index in sorted({0, *indices}):
            yield from fields_within(field.child(index, field.type.value_type), wanted)
    elif pa.types.is_map(field.type):
        keys = dict.fromkeys(rest[1:] for rest in rests if rest.startswith("."))
        yield from (field.child(key, field.type.item_type) for key in keys)


def values_of(field: Field, rows: Any) -> Any:
    """Null where a list is too short, or where a file lacks the field."""
    import pyarrow as pa
    import pyarrow.compute as pc

    name, *steps = field.steps
    values = rows[name] if name in rows.schema.names else pa.nulls(len(rows))
    for step in steps:
        if is_list(values.type):
            lengths = pc.list_value_length(values).fill_null(0).to_numpy()
            positions = np.cumsum(lengths) - lengths + step
            values = pc.list_flatten(values).take(pa.array(positions, mask=lengths <= step))
        elif pa.types.is_map(values.type):
            values = pc.map_lookup(values, pa.scalar(step).cast(values.type.key_type), "first")
        elif pa.types.is_struct(values.type) and (member := values.type.get_field_index(step)) >= 0:
            values = pc.struct_field(values, [member])
        else:
            return pa.nulls(len(rows))
    return values


def columns_without_dictionary(metadata: Any) -> set[str]:
    """Only a dictionary page holds the order of categories. Without one, pyarrow orders them as
    they first appear."""
    if metadata.num_row_groups == 0 or (group := metadata.row_group(0)).num_rows == 0:
        return set()
    chunks = map(group.column, range(group.num_columns))
    return {chunk.path_in_schema for chunk in chunks if not chunk.has_dictionary_page}


class Dataset:
    """The files of one table. They may differ in their columns."""

    def __init__(self, path: Path) -> None:
        import pyarrow as pa
        from pyarrow import parquet

        if tuple(map(int, pa.__version__.split(".")[:3])) < (14, 0, 1):
            raise ImportError("this pyarrow may unpickle what a file holds")
        self.files = part_files(path)
        self.unordered: set[str] = set()
        schemas = []
        for file in self.files:
            try:
                with open(file, "rb") as source:
                    opened = parquet.ParquetFile(source)
                    schemas.append(opened.schema_arrow)
                    self.unordered |= columns_without_dictionary(opened.metadata)
            except pa.ArrowInvalid as error:
                raise ValueError(f"in `{file.name}`: {error}") from None
        if any(len(set(schema.names)) < len(schema.names) for schema in schemas):
            raise FileError("several columns have one name", "give each column a name of its own")
        self.schema = pa.unify_schemas(schemas, promote_options="permissive")
        keys = dict.fromkeys(key for own in self.files.values() for key in own)
        self.keys = [key for key in keys if key not in self.schema.names]

    def tables(self, fields: list[Field], rows: int) -> Iterator[Any]:
        """Of at most so many rows, or for 0 one of each file."""
        import pyarrow as pa
        from pyarrow import parquet

        for path, keys in self.files.items():
            # Without the buffer, a whole group of rows would be read at once.
            with parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
                names = list({field.steps[0] for field in fields} & set(file.schema_arrow.names))
                batches = (
                    file.iter_batches(rows, columns=names, use_threads=False)
                    if rows
                    else [file.read(names, use_threads=False)]
                )
                for batch in batches:
                    columns = [
                        pa.repeat(keys.get(field.name), len(batch))
                        if field.name in self.keys
                        else values_of(field, batch)
                        for field in fields
                    ]
                    yield pa.table(columns, [str(j) for j in range(len(fields))])

    def items_of(self, vector: Field) -> list[Field]:
        import pyarrow.compute as pc

        lists = (table[0] for table in self.tables([vector], 0) if is_list(table[0].type))
        length = max(pc.max(pc.list_value_length(own)).as_py() or 0 for own in lists)
        return [vector.child(index, vector.type.value_type) for index in range(length)]


def parquet_file(request: Request) -> TableFile:
    import pyarrow as pa

    dataset = Dataset(Path(request.path))
    wanted = set(map(folded, request.wanted))
    fields: dict[str, Field] = {}
    within_lists = []
    for column in dataset.schema:
        whole = Field(column.name, (column.name,), column.type)
        for field in fields_within(whole, request.wanted):
            is_wanted = folded(field.name) in wanted
            has_fractions = is_list(field.type) and pa.types.is_floating(field.type.value_type)
            if is_wanted and has_fractions and request.is_first:
                fields.update({item.name: item for item in dataset.items_of(field)})
            elif is_wanted or not any(isinstance(step, int) for step in field.steps):
                fields[field.name] = field
            else:
                within_lists.append(field.name)
    # The name of a folder does not tell whether it is text, so it is read as a cell of CSV is.
    columns = [*fields.values(), *(Field(key, (key,), pa.null()) for key in dataset.keys)]

    def parts(positions: list[int], rows: int) -> Iterator[pd.DataFrame]:
        tables = dataset.tables([columns[position] for position in positions], rows)
        first = 0
        for table in tables if rows else [pa.concat_tables(tables, promote_options="permissive")]:
            frame = table.to_pandas(integer_object_nulls=True, use_threads=False)
            for j, name in enumerate(frame):
                if (
                    columns[positions[j]].name in dataset.unordered
                    and frame[name].dtype == "category"
                ):
                    frame[name] = frame[name].cat.as_unordered()
            yield frame.set_axis(positions, axis=1).set_axis(range(first, first + len(frame)))
            first += len(frame)

    names = ["" if own.name.startswith("__index_level_") else own.name for own in columns]
    return TableFile(names, [field.kind() for field in columns], parts, within_lists)
