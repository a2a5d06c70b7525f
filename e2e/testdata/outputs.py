"""Compares what region wrote with the tables of its store. The arguments are pairs: STORE FOLDER ..."""

import gzip
import json
import sys

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

KEY = ["chrom", "pos", "source_id", "rank_at_pos"]


def joined(store, like):
    """Returns the columns of like from the store's tables, in the order of its rows."""
    variants, calls = pq.read_table(store + "/variants"), pq.read_table(store + "/calls")

    def keys(table, names):
        return list(zip(*(table[name].to_pylist() for name in names)))

    record_at = {key: row for row, key in enumerate(keys(variants, KEY))}
    call_at = {key: row for row, key in enumerate(keys(calls, KEY + ["sample_id"]))}
    wanted = keys(like, KEY + ["sample_id"])
    without_calls = record_at.keys() - {key[:-1] for key in call_at}
    assert len(wanted) == len(set(wanted)) == len(call_at) + len(without_calls), "rows are missing or repeated"
    variants = variants.take(pa.array([record_at[key[:-1]] for key in wanted]))
    calls = calls.take(pa.array([call_at.get(key) for key in wanted], pa.int64()))
    return pa.table({name: (variants if name in variants.column_names else calls)[name] for name in like.column_names})


def check(store, folder):
    parquet = pq.read_table(folder + "/all.parquet")
    want = joined(store, parquet)
    for kind, read in [("parquet", pq.read_table), ("arrows", lambda path: pa.ipc.open_stream(path).read_all())]:
        got, empty = read(f"{folder}/all.{kind}"), read(f"{folder}/none.{kind}")
        got.validate(full=True)
        assert empty.num_rows == 0 and empty.schema == got.schema and got.column_names == want.column_names, kind
        for name in want.column_names:
            assert got[name].equals(want[name]), (kind, name, got[name].type, want[name].type)

    with gzip.open(folder + "/all.jsonl.gz") as lines:
        objects = json.loads(b"[" + b",".join(lines) + b"]")
    for name in want.column_names:
        assert [row[name] for row in objects] == want[name].to_pylist(maps_as_pydicts="strict"), ("jsonl", name)

    scalars = {field.name: field.type for field in want.schema if not pa.types.is_nested(field.type)}
    for kind, delimiter, missing in [("csv", ",", ""), ("tsv", "\t", ".")]:
        got = pa.csv.read_csv(
            f"{folder}/all.{kind}",
            parse_options=pa.csv.ParseOptions(delimiter=delimiter),
            convert_options=pa.csv.ConvertOptions(column_types=scalars, null_values=[missing], strings_can_be_null=True),
        )
        for name in scalars:
            if not got[name].equals(want[name]):  # TSV cannot tell a stored dot from NULL
                assert got[name].to_pylist() == [None if x == missing else x for x in want[name].to_pylist()], (kind, name)
    print("same")


for pair in zip(sys.argv[1::2], sys.argv[2::2]):
    check(*pair)
