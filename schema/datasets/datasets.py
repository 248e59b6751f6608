"""Datasets, tables and uploads."""

from datetime import datetime
from typing import Annotated

import strawberry
from strawberry import ID, Parent

from chartside.core.ids import Kind
from chartside.db.queries import datasets as rows
from chartside.db.queries.datasets import DatasetKind
from chartside.resolvers import nodes, relations
from chartside.resolvers.datasets import connections, datasets
from chartside.schema.common import INPUT, DeleteResult, Id, Node, result
from chartside.schema.fields import Info, argument, derived, described, enum, field, later, mutation, resolved
from chartside.schema.scalars import JSON, Upload, file_of
from chartside.sources.files.options import DateOrder, DecimalMark, ReadOptions, Unpivot
from chartside.sources.registry import columns_of, notes_of
from chartside.sources.source import ColumnType

enum(ColumnType, "What a column holds.")
enum(
    DatasetKind, "Where a dataset's rows are: an uploaded file, a connected database, or the saved invoices."
)
enum(DateOrder, "The order of day, month and year in dates such as 03/04/2026.")
enum(DecimalMark, "What separates the decimals in numbers such as 1,234.")


@strawberry.type(description="A column of a table.")
class Column:
    name: str = described("Unique in its table.")
    type: ColumnType = described("What it holds.")


@strawberry.type(description="A column of amounts, which are combined only where their currency is the same.")
class AmountColumn:
    name: str = described("The column of amounts.")
    unit_column: str = described("The column of currencies.")


@strawberry.type(description="Something that was skipped, guessed or set aside.")
class Note:
    code: str = described("Its kind, which lets a client word it in its own language. More may be added.")
    message: str = described("In English.")
    values: JSON = described("An object of the names and numbers that the message mentions.")


@strawberry.type(description="Rows under typed columns.")
class Table:
    columns: list[Column] = described("In order.")
    rows: JSON = described(
        "Lists in column order: numbers as JSON numbers, dates in ISO 8601, missing values as null."
    )
    truncated: bool = described("Whether more rows were left out.")
    notes: list[Note] = described("What a reader of these rows should know.")
    computed_at: datetime | None = described(
        "When the rows were read from their dataset. Null in a saved or file preview."
    )
    max_age_seconds: int | None = described(
        "For a connected database: how long the rows are reused, unless `refreshChart` is called. Otherwise null."
    )


@strawberry.type(
    description="A table that charts draw on. It belongs to one dashboard, and shares its access."
)
class Dataset(Node):
    name: str = described("Its name.")
    kind: DatasetKind = described("Where its rows are.")
    row_count: int | None = described("Null except for a file.")
    updated_at: datetime = described("When it was made, or its file last replaced.")
    dashboard_id: ID = described("Its dashboard's id.")
    viewer_can_edit: bool = described("Whether the viewer may rename, replace, delete and chart it.")
    columns = resolved(
        list[Column], connections.columns, "In order. Those of a connected table follow its database.", cost=1
    )
    amount_columns = derived(
        list[AmountColumn],
        lambda dataset: [column for column in columns_of(dataset) if column.unit_column],
        "The columns whose currency may differ from row to row.",
    )
    notes = derived(list[Note], notes_of, "What was skipped, guessed or set aside when its file was read.")
    dashboard = resolved(later("charts.dashboards.Dashboard"), relations.dashboard, "Its dashboard.")
    connection = resolved(
        later("datasets.connections.Connection") | None,
        relations.connection,
        "With CONNECTION: the database.",
    )

    @field(Table | None, "The first rows, in the file's order.", cost=100)
    @staticmethod
    async def preview(
        dataset: Parent[rows.Dataset], info: Info, first: Annotated[int, argument("1 to 1,000.")] = 20
    ) -> object:
        return await datasets.preview(info.context, dataset, first)


@strawberry.type(description="A file as it would be read. Nothing was saved.")
class FilePreview:
    table: Table = described("Its first 20 rows.")
    last_rows: Table = described("Its last 5 rows.")
    notes: list[Note] = described("What was skipped, guessed or set aside.")
    row_count: int = described("How many rows it has.")
    sheets: list[str] = described("A workbook's sheets; otherwise empty.")
    sheet: str | None = described("The sheet that was read.")


@strawberry.input(description="The type that a column must have.")
class ColumnTypeInput:
    column: str = described("Its name, as a preview shows it.")
    type: ColumnType = described("A value that cannot have it refuses the file.")


@strawberry.input(
    description="Turns these columns into rows: their headings go to `namesTo`, and their cells to `valuesTo`."
)
class UnpivotInput:
    columns: list[str] = described("Their names, as a preview shows them.")
    names_to: str = described("A new column's name, such as year.")
    values_to: str = described("A new column's name, such as sales.")


@strawberry.input
class FileInput:
    file: Upload = described("CSV, TSV, XLSX, JSON, JSON Lines or Parquet.")
    sheet: str | None = described("The sheet of a workbook.")
    date_order: DateOrder | None = described("Settles dates that fit two readings.")
    decimal_mark: DecimalMark | None = described("Settles numbers that fit two readings.")
    encoding: str | None = described("Such as windows-1250; by default it is detected.")
    header_row: int | None = described(
        "Counted from 1, as in a spreadsheet. 0 means that there is no header."
    )
    column_types: list[ColumnTypeInput] | None = described("Overrules the types that the values suggest.")
    unpivot: UnpivotInput | None = described("For years or months that are laid out as columns.")
    keep_rows: list[int] | None = described("Rows to keep though they look like totals or notes, from 1.")
    skip_rows: list[int] | None = described("Rows to leave out, counted from 1.")

    def options(self) -> ReadOptions:
        turned = self.unpivot
        return ReadOptions(
            sheet=self.sheet,
            date_order=self.date_order,
            decimal_mark=self.decimal_mark,
            encoding=self.encoding,
            header_row=self.header_row,
            column_types=tuple((each.column, each.type) for each in self.column_types or ()),
            unpivot=Unpivot(tuple(turned.columns), turned.names_to, turned.values_to) if turned else None,
            keep_rows=tuple(self.keep_rows or ()),
            skip_rows=tuple(self.skip_rows or ()),
        )


@strawberry.input(description="A file to look at before uploading it.")
class PreviewFileInput(FileInput):
    dashboard_id: ID = described("The dashboard that it is meant for.")


@strawberry.input(description="A file to make a dataset of.")
class UploadDatasetInput(FileInput):
    dashboard_id: ID = described("The dashboard that it will belong to.")
    name: str | None = described("By default the file's name.")


@strawberry.input(description="New contents for a dataset.")
class ReplaceDatasetInput(FileInput):
    dataset_id: ID = described("The dataset.")


@strawberry.input(description="A dataset's new name.")
class RenameDatasetInput:
    dataset_id: ID = described("The dataset.")
    name: str = described("1 to 255 characters.")


DatasetResult = result("DatasetResult", Dataset)


@strawberry.type
class DatasetQueries:
    @field(Dataset | None, "Null alike for one that does not exist and one that the viewer may not see.")
    async def dataset(self, info: Info, id: Id) -> object:
        return await nodes.node(info.context, id, Kind.DATASET)


@strawberry.type
class DatasetMutations:
    @mutation(
        result("PreviewFileResult", FilePreview),
        "Reads a file as an upload would, and saves nothing.",
        cost=10_000,
    )
    async def preview_file(self, info: Info, input: Annotated[PreviewFileInput, INPUT]) -> object:
        return await datasets.preview_file(
            info.context, input.dashboard_id, file_of(input.file, "file"), input.options()
        )

    @mutation(
        DatasetResult,
        "Makes a dataset of a file. Where two readings fit, `field` names the option that settles it.",
        cost=10_000,
    )
    async def upload_dataset(self, info: Info, input: Annotated[UploadDatasetInput, INPUT]) -> object:
        return await datasets.upload(
            info.context, input.dashboard_id, file_of(input.file, "file"), input.name, input.options()
        )

    @mutation(
        DatasetResult,
        "Replaces a dataset's contents. Its charts follow, or say which column is missing.",
        cost=10_000,
    )
    async def replace_dataset(self, info: Info, input: Annotated[ReplaceDatasetInput, INPUT]) -> object:
        return await datasets.replace(
            info.context, input.dataset_id, file_of(input.file, "file"), input.options()
        )

    @mutation(DatasetResult, "Renames a dataset.")
    async def rename_dataset(self, info: Info, input: Annotated[RenameDatasetInput, INPUT]) -> object:
        return await datasets.rename(info.context, input.dataset_id, input.name)

    @mutation(DeleteResult, "Deletes a dataset that no chart uses.")
    async def delete_dataset(self, info: Info, id: Id) -> object:
        return await datasets.delete(info.context, id)
