import tempfile
from contextlib import ExitStack, closing

import pytest

from chartside.core.errors import ErrorCode, Failure
from chartside.sources.files import limits
from chartside.sources.files.options import ReadOptions
from chartside.sources.files.parsed import ParsedTable
from chartside.sources.files.staging import Staging
from chartside.sources.files.worker import read_file


def _no_progress(stage):
    return lambda fraction: None


@pytest.fixture(scope="session")
def parse(tmp_path_factory):
    """What the worker process does with a file, in this process, and with every row in the preview."""
    spill_folder = str(tmp_path_factory.mktemp("spill"))

    def parse(content, filename="table.csv", **settings):
        with ExitStack() as unless_read, tempfile.TemporaryFile() as file, closing(Staging()) as staging:
            output = unless_read.enter_context(tempfile.TemporaryFile())
            file.write(content.encode() if isinstance(content, str) else content)
            staging.confine([file, output], spill_folder, limits.MEMORY_BYTES)
            table = read_file(file, filename, ReadOptions(**settings), staging, output, _no_progress, 10**9)
            unless_read.pop_all()
        return ParsedTable(**table, file=output)

    return parse


@pytest.fixture(scope="session")
def read(parse):
    """A file as {name: values}, with numbers as ints or Decimals and dates in ISO 8601."""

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
