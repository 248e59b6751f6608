"""Whole files with known answers."""

import json
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

from chartside.core.errors import Failure
from chartside.sources.files.load import read_table
from chartside.sources.files.options import DateOrder, ReadOptions

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text("utf-8"), parse_float=Decimal)
SPECTRUM = Path(__file__).parents[4] / "shared" / "samples" / "csv-spectrum"
VEGA = sorted(Path(find_spec("vega_datasets").origin).with_name("_data").iterdir())


async def read_sample(name, **settings):
    with (SAMPLES / name).open("rb") as file:
        return await read_table(file, name, ReadOptions(**settings))


@pytest.mark.parametrize("name", [name for name in EXPECTED if "rows" in EXPECTED[name]])
async def test_sample(name):
    parsed = await read_sample(name)
    assert [(column.name, column.type) for column in parsed.columns] == list(
        EXPECTED[name]["columns"].items()
    )
    assert parsed.preview(100).rows == EXPECTED[name]["rows"]
    assert parsed.sheets == (("Sheet",) if name.endswith(".xlsx") else ())


async def test_ambiguous_sample_needs_the_date_order():
    with pytest.raises(Failure, match=r"'day'.*'01/02/2026'.*2026-02-01.*2026-01-02") as caught:
        await read_sample("ambiguous-dates.csv")
    assert caught.value.field == "dateOrder"
    parsed = await read_sample("ambiguous-dates.csv", date_order=DateOrder.MDY)
    assert parsed.preview(5).rows == [["2026-01-02", 4], ["2026-03-04", 9]]


@pytest.mark.skipif(not SPECTRUM.is_dir(), reason="csv-spectrum is not in ../shared/samples")
def test_csv_spectrum(read):
    paths = sorted(SPECTRUM.glob("*.csv"))
    assert paths
    for path in paths:
        records = json.loads(path.with_suffix(".json").read_text("utf-8"))
        content = path.read_bytes()
        if path.stem.endswith("_crlf"):  # git may have changed the line ends
            content = content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        table = {name: ["" if v is None else str(v) for v in vs] for name, vs in read(content).items()}
        assert table == {name: [record[name] for record in records] for name in records[0]}, path.name


@pytest.mark.parametrize("path", VEGA, ids=lambda path: path.name)
def test_vega_dataset_agrees_with_pandas(path, read):
    if path.suffix == ".json":
        frame = pd.read_json(path, dtype=False, precise_float=True)
    else:
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    table = read(path.read_bytes(), path.name)
    assert list(table) == list(frame.columns)
    for name, values in table.items():
        expected = frame[name]
        if name.lower().endswith("date") or (name in ("Year", "year", "month") and expected.dtype == "str"):
            moments = pd.to_datetime(expected, format="mixed")
            timed = (moments != moments.dt.normalize()).any()
            expected = moments.dt.strftime("%Y-%m-%dT%H:%M:%S" if timed else "%Y-%m-%d")
        if (path.name, name) == ("wheat.json", "year"):  # numbers that the file stores as text
            expected = frame[name].astype(int)
        assert [float(value) if isinstance(value, Decimal) else value for value in values] == [
            None if pd.isna(value) else value.strip() if isinstance(value, str) else value
            for value in expected
        ], name
