import tempfile

import pytest

from chartside.core.errors import ErrorCode, Failure
from chartside.sources.files.convert import convert
from chartside.sources.files.formats import open_grid
from chartside.sources.files.options import ReadOptions
from chartside.sources.files.parsed import ParsedTable


def _ignore(fraction):
    pass


@pytest.fixture(scope="session")
def parse():
    """What the worker process does with a file, without the cost of starting one."""

    def parse(content, filename="table.csv", **settings):
        options, rows = ReadOptions(**settings), tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryFile() as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.seek(0)
            try:
                with open_grid(file, filename, options, _ignore) as grid:
                    columns, count = convert(grid, options, rows, _ignore)
            except BaseException:
                rows.close()
                raise
        rows.flush()
        return ParsedTable(tuple(columns), count, grid.sheets, grid.sheet, rows)

    return parse


@pytest.fixture(scope="session")
def read(parse):
    """A file as {name: values}, with numbers as Decimals and dates in ISO 8601."""

    def read(content, filename="table.csv", **settings):
        parsed = parse(content, filename, **settings)
        rows = parsed.preview(parsed.row_count).rows
        return {column.name: [row[index] for row in rows] for index, column in enumerate(parsed.columns)}

    return read


@pytest.fixture(scope="session")
def refusal(parse):
    """Why a file is refused, as "field: message"."""

    def refusal(content, filename="table.csv", **settings):
        with pytest.raises(Failure) as caught:
            parse(content, filename, **settings)
        assert caught.value.code is ErrorCode.INVALID_INPUT
        return f"{caught.value.field}: {caught.value.message}"

    return refusal
