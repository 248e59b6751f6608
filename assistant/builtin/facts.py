"""Loads the data that the rules need to interpret a request, and records its dashboards as the reply's sources."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from chartside.assistant.references import home_dashboards
from chartside.assistant.workspace import Workspace
from chartside.charts.store import spec_of
from chartside.core.errors import Failure
from chartside.db.queries.datasets import Dataset
from chartside.sources.registry import columns_of

from . import intents
from .intents import ChartFacts, ChartName, Choices, DatasetFacts, Intent
from .interpret import interpret, interpret_general, phrases_to_look_up

_MAX_DATASETS_SEARCHED = 10


async def read_for_chart(workspace: Workspace, text: str, choices: Choices) -> Intent:
    chart = await workspace.linked_chart()
    dataset = await workspace.dataset(chart.dataset_id)
    # Drawing on another dashboard would turn every edit into a proposal.
    columns = [each.column for each in await workspace.columns(dataset, within=home_dashboards(chart))]
    values = await workspace.data.find_values(dataset, phrases_to_look_up(text, columns))
    today = datetime.now(ZoneInfo(dataset.time_zone)).date()
    return interpret(text, ChartFacts(chart.name, spec_of(chart), columns, values, today), choices)


async def read_in_general(workspace: Workspace, text: str, choices: Choices) -> Intent:
    catalog, attached = await workspace.catalog(), {each.id for each in await workspace.context()}
    charted = {chart.dataset_id for chart in catalog.charts if chart.id in attached}
    places = {dashboard.id: dashboard.name for dashboard in catalog.dashboards}

    def in_context(each: Dataset) -> bool:
        return each.id in charted or bool({each.id, each.dashboard_id, each.connection_id} & attached)

    def facts_of(each: Dataset) -> DatasetFacts:
        return DatasetFacts(
            each.id, each.name, columns_of(each), {}, in_context(each), places[each.dashboard_id]
        )

    connected = sorted(
        (each for each in catalog.datasets if each.connection_id), key=in_context, reverse=True
    )
    checked = await asyncio.gather(
        *map(workspace.data.with_present_columns, connected[:_MAX_DATASETS_SEARCHED])
    )
    present = {each.id: each for each in checked}
    catalog = catalog._replace(datasets=[present.get(each.id, each) for each in catalog.datasets])
    datasets = list(map(facts_of, catalog.datasets))
    charts = [
        ChartName(each.id, each.name, each.id in attached, places[each.dashboard_id])
        for each in catalog.charts
    ]
    intent = await asyncio.to_thread(interpret_general, text, datasets, charts, choices)
    # Values are looked up only now, as that reads whole tables.
    searched = _worth_searching(intent, text, datasets)
    for place in searched:
        with suppress(Failure):  # one broken connection should not spoil questions about other data
            phrases = phrases_to_look_up(text, datasets[place].columns)
            values = await workspace.data.find_values(catalog.datasets[place], phrases)
            datasets[place] = replace(datasets[place], values=values)
    if any(datasets[place].values for place in searched):
        intent = await asyncio.to_thread(interpret_general, text, datasets, charts, choices)
    if isinstance(intent, intents.Ambiguous | intents.NotUnderstood):  # for the others, the tools record it
        homes = {each.id: each.dashboard_id for each in catalog.datasets}
        homes |= {each.id: each.dashboard_id for each in catalog.charts}
        await workspace.reply.draw_on(homes[each] for each in intent.about)
    return intent


def _worth_searching(intent: Intent, text: str, datasets: Sequence[DatasetFacts]) -> list[int]:
    """Indexes of the datasets to search for values. Even a request that parsed may hold one: "show US sales"."""
    places = range(len(datasets))
    if isinstance(intent, intents.ShowChart | intents.DataQuestion | intents.WhyQuestion):
        return [place for place in places if datasets[place].id == intent.dataset_id]
    if not isinstance(intent, intents.NotUnderstood):
        return []
    words = text.casefold()

    def unlikeliness(place: int) -> tuple[bool, int]:
        dataset = datasets[place]
        names = (dataset.name, *(column.name for column in dataset.columns))
        return not dataset.in_context, -sum(name.casefold() in words for name in names)

    return sorted(places, key=unlikeliness)[:_MAX_DATASETS_SEARCHED]
