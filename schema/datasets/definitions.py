"""What is defined on a dataset: relations, named formulas, and the columns that they add."""

import strawberry
from strawberry import ID

from chartside.charts.related import UsableColumn as UsableColumnRow
from chartside.resolvers.datasets.definitions import DatasetFormula as DatasetFormulaRow
from chartside.resolvers.datasets.relations import DatasetRelation as DatasetRelationRow
from chartside.resolvers.datasets.suggestions import SuggestedRelation as SuggestedRelationRow
from chartside.resolvers.datasets.suggestions import SuggestionReason
from chartside.schema.fields import enum
from chartside.schema.lazy_types import LazyDataset
from chartside.schema.rows import InstanceOf
from chartside.sources.source import ColumnType

enum(ColumnType, "What a column holds.")
enum(
    SuggestionReason,
    "Why a relation is suggested.",
    FOREIGN_KEY="The database declares it.",
    MATCHING_COLUMNS="The columns' names and types match, and the other one is unique.",
)


@strawberry.type(description="Many rows of a dataset to one of another. Rows without a match stay.")
class DatasetRelation:
    is_type_of = InstanceOf(DatasetRelationRow)

    name: str = strawberry.field(description="The other dataset's columns read as `name.column`.")
    column: str = strawberry.field(description="The column of this dataset.")
    other_dataset: LazyDataset = strawberry.field(description="The dataset that it leads to.")
    other_column: str = strawberry.field(description="The column to match there, which is unique.")


@strawberry.type(description="A relation that `relateDatasets` could make.")
class SuggestedRelation(DatasetRelation):
    is_type_of = InstanceOf(SuggestedRelationRow)

    reason: SuggestionReason = strawberry.field(description="Why it is suggested.")


@strawberry.type(description="A formula that every chart of a dataset can use by its name.")
class DatasetFormula:
    is_type_of = InstanceOf(DatasetFormulaRow)

    name: str = strawberry.field(description="Usable wherever a column's name is.")
    formula: str = strawberry.field(description="An SQL expression, for rows or for groups.")
    description: str | None = strawberry.field(description="What it means.")
    works: bool = strawberry.field(description="False once the data has lost a column that it needs.")


@strawberry.type(
    description="Something that a spec can name: a column, a named formula, or a related column."
)
class UsableColumn:
    is_type_of = InstanceOf(UsableColumnRow)

    name: str = strawberry.field(description="As a spec writes it, such as `customer.region`.")
    type: ColumnType = strawberry.field(description="What it holds.")
    description: str | None = strawberry.field(description="What it means.")
    is_measure: bool = strawberry.field(
        description="Whether it is a formula for groups. Such a one is a measure's `column`, with no aggregate."
    )
    dataset_id: ID = strawberry.field(description="The dataset that holds or defines it.")
    formula: str | None = strawberry.field(description="For a named formula of this dataset itself.")
