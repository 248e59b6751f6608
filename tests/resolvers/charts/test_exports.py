from support.world import REVENUE_SPEC

PATH = "exportPath(format: CSV)"


async def test_an_export_is_of_the_version_that_was_read(world):
    path = (await world.viewer.chart(world.chart, PATH))["exportPath"]
    spec = {**REVENUE_SPEC, "x": "region", "timeGrain": None}
    await world.editor.do("updateChart", chartId=world.chart, expectedVersion=1, spec=spec)
    assert b"2025-01-01,600.6" in await world.viewer.download(path)
    assert b"EU,400.4" in await world.viewer.download(f"/files/charts/{world.chart}.csv")
    for version in ("3", "x"):
        assert await world.viewer.download(path.replace("/1.", f"/{version}.")) == 400


async def test_an_earlier_version_is_exported_only_for_its_readers(world):
    path = (await world.owner.chart(world.secret_chart, PATH))["exportPath"]
    await world.owner.do(
        "updateChart", chartId=world.secret_chart, expectedVersion=1, dashboardId=world.dashboard
    )
    present = (await world.viewer.chart(world.secret_chart, PATH))["exportPath"]
    assert b"Research" in await world.viewer.download(present)
    assert await world.viewer.download(path) == 403
    assert b"Research" in await world.owner.download(path)


async def test_a_full_stack_needs_a_series(world):
    spec = {**REVENUE_SPEC, "stacking": "PERCENT"}
    place = {"dashboardId": world.dashboard, "datasetId": world.dataset, "name": "Shares"}
    refusals = [
        await world.editor.attempt("createChart", **place, spec=spec),
        await world.editor.attempt("updateChart", chartId=world.chart, expectedVersion=1, spec=spec),
    ]
    assert [each["field"] for each in refusals] == ["spec.stacking"] * 2
    await world.editor.do("createChart", **place, spec={**spec, "series": "region"})
