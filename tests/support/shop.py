"""Related uploads for tests: orders, their customers, and those customers' countries."""

ORDERS = """id,customer_id,day,amount,cost
1,a,2025-01-05,10,4
2,a,2025-01-06,20,5
3,b,2025-04-07,40,10
4,zz,2025-04-08,80,20
5,,2026-03-09,160,40
"""
CUSTOMERS = "id,name,country,credit\na,Ann,CZ,111\nb,Bob,US,222\nc,Cy,CZ,333\n"
COUNTRIES = "code,continent\nCZ,Europe\nUS,America\n"
AMOUNT = [{"column": "amount", "aggregate": "SUM"}]
RUN = """query($id: ID!, $spec: ChartSpecInput!) {
    runChart(datasetId: $id, spec: $spec) { data { rows } dataFailure { code message } vegaLite } }"""


def by(x, **more):
    return {"type": "BAR", "x": x, "measures": AMOUNT, "sort": "X_ASCENDING", **more}


async def upload(world, name, text, dashboard=None):
    files = {"file": (f"{name}.csv", text)}
    return (await world.owner.upload("uploadDataset", files, dashboardId=dashboard or world.dashboard))["id"]


def relation(dataset, column, other, other_column, name):
    return {
        "datasetId": dataset,
        "column": column,
        "otherDatasetId": other,
        "otherColumn": other_column,
        "name": name,
    }


async def open_shop(world):
    """The customers are on the dashboard that is granted to nobody, and the rest on the shared one."""
    world.orders = await upload(world, "orders", ORDERS)
    world.customers = await upload(world, "customers", CUSTOMERS, world.secret_dashboard)
    world.countries = await upload(world, "countries", COUNTRIES)
    for each in (
        relation(world.orders, "customer_id", world.customers, "id", "customer"),
        relation(world.customers, "country", world.countries, "code", "home"),
    ):
        await world.owner.do("relateDatasets", **each)
    return world


async def run(client, dataset, spec):
    """The rows, or the failure."""
    result = await client.query(RUN, id=dataset, spec=spec)
    return result["dataFailure"] or result["data"]["rows"]


async def save(shop, spec, name="Joined", dashboard=None):
    place = dashboard or shop.dashboard
    return await shop.owner.do("createChart", dashboardId=place, datasetId=shop.orders, name=name, spec=spec)


async def read(client, kind, id, selection):
    return await client.query(f"query($id: ID!) {{ {kind}(id: $id) {{ {selection} }} }}", id=id)
