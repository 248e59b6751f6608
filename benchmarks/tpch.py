"""Eight of TPC-H's questions as charts over related uploads, beside DuckDB answering them in SQL."""

import json
import statistics
import sys
import time
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
from chart_data import ROUNDS, Team, open_team
from harness import Bench, run

SCALE = 0.5  # 3,000,000 line items
TABLES = ("lineitem", "orders", "customer", "supplier", "part", "nation", "region")
RELATIONS = (
    ("lineitem", "l_orderkey", "orders", "o_orderkey"),
    ("lineitem", "l_partkey", "part", "p_partkey"),
    ("lineitem", "l_suppkey", "supplier", "s_suppkey"),
    ("orders", "o_custkey", "customer", "c_custkey"),
    ("customer", "c_nationkey", "nation", "n_nationkey"),
    ("supplier", "s_nationkey", "nation", "n_nationkey"),
    ("nation", "n_regionkey", "region", "r_regionkey"),
)
NET = "l_extendedprice * (1 - l_discount)"
URGENT = "o_orderpriority in ('1-URGENT', '2-HIGH')"
WANTED_PARTS = " or ".join(
    f"({{0}}p_brand = 'Brand#{brand}' and {{0}}p_container in {boxes}"
    f" and l_quantity between {least} and {least + 10} and {{0}}p_size between 1 and {size})"
    for brand, boxes, least, size in (
        (12, ("SM CASE", "SM BOX", "SM PACK", "SM PKG"), 1, 5),
        (23, ("MED BAG", "MED BOX", "MED PKG", "MED PACK"), 10, 10),
        (34, ("LG CASE", "LG BOX", "LG PACK", "LG PKG"), 20, 15),
    )
)


def _spec(x: str | None, formulas: list[str], *filters: tuple[str, ...], **settings: Any) -> dict[str, Any]:
    """A condition that is more than a filter on one column is given as the field `wanted`."""
    if condition := settings.pop("wanted", None):
        settings["fields"] = [{"name": "wanted", "formula": condition}]
        filters += (("wanted", "IN", "true"),)
    return {
        "type": "TABLE",
        "x": x,
        "measures": [{"formula": formula} for formula in formulas],
        "filters": [
            {"column": column, "operator": how, "values": values} for column, how, *values in filters
        ],
        **settings,
    }


_SUMMARY = [
    *(f"sum({each})" for each in ("l_quantity", "l_extendedprice", NET, f"{NET} * (1 + l_tax)")),
    *(f"avg({each})" for each in ("l_quantity", "l_extendedprice", "l_discount")),
    "count(*)",
]
_CUSTOMER = ("c_name", "c_acctbal", "nation.n_name", "c_address", "c_phone", "c_comment")
_WITH_CUSTOMERS = "lineitem join orders on l_orderkey = o_orderkey join customer on o_custkey = c_custkey"
_TOP = {"sort": "VALUE_DESCENDING"}

# Each as a chart of `lineitem`, and as SQL whose {} takes one more condition.
QUESTIONS: dict[int, tuple[dict[str, Any], str]] = {
    1: (
        _spec("l_returnflag", _SUMMARY, ("l_shipdate", "LTE", "1998-09-02"), series="l_linestatus"),
        f"select l_returnflag, l_linestatus, {', '.join(_SUMMARY)} from lineitem"
        " where {} and l_shipdate <= '1998-09-02' group by 1, 2 order by 1, 2",
    ),
    3: (
        _spec(
            "l_orderkey",
            [f"sum({NET})", "max(orders.o_orderdate)", "max(orders.o_shippriority)"],
            ("orders.customer.c_mktsegment", "IN", "BUILDING"),
            ("orders.o_orderdate", "LT", "1995-03-15"),
            ("l_shipdate", "GT", "1995-03-15"),
            limit=10,
            **_TOP,
        ),
        f"select l_orderkey, sum({NET}), o_orderdate, o_shippriority from {_WITH_CUSTOMERS}"
        " where {} and c_mktsegment = 'BUILDING' and o_orderdate < '1995-03-15' and l_shipdate > '1995-03-15'"
        " group by 1, 3, 4 order by 2 desc limit 10",
    ),
    5: (
        _spec(
            "supplier.nation.n_name",
            [f"sum({NET})"],
            ("supplier.nation.region.r_name", "IN", "ASIA"),
            ("orders.o_orderdate", "IN", "1994"),
            wanted="orders.customer.c_nationkey = supplier.s_nationkey",
            **_TOP,
        ),
        f"select n_name, sum({NET}) from {_WITH_CUSTOMERS} join supplier on l_suppkey = s_suppkey"
        " join nation on s_nationkey = n_nationkey join region on n_regionkey = r_regionkey"
        " where {} and c_nationkey = s_nationkey and r_name = 'ASIA'"
        " and o_orderdate between '1994-01-01' and '1994-12-31' group by 1 order by 2 desc",
    ),
    6: (
        _spec(
            None,
            ["sum(l_extendedprice * l_discount)"],
            ("l_shipdate", "IN", "1994"),
            ("l_discount", "BETWEEN", "0.05", "0.07"),
            ("l_quantity", "LT", "24"),
        ),
        "select sum(l_extendedprice * l_discount) from lineitem where {} and l_quantity < 24"
        " and l_shipdate between '1994-01-01' and '1994-12-31' and l_discount between 0.05 and 0.07",
    ),
    10: (
        _spec(
            "orders.o_custkey",
            [f"sum({NET})", *(f"max(orders.customer.{each})" for each in _CUSTOMER)],
            ("orders.o_orderdate", "BETWEEN", "1993-10", "1993-12"),
            ("l_returnflag", "IN", "R"),
            limit=20,
            **_TOP,
        ),
        f"select c_custkey, sum({NET}), {', '.join(_CUSTOMER)} from {_WITH_CUSTOMERS}"
        " join nation on c_nationkey = n_nationkey where {} and l_returnflag = 'R'"
        " and o_orderdate between '1993-10-01' and '1993-12-31' group by all order by 2 desc limit 20",
    ),
    12: (
        _spec(
            "l_shipmode",
            [f"count(*) filter (where {negation} orders.{URGENT})" for negation in ("", "not")],
            ("l_shipmode", "IN", "MAIL", "SHIP"),
            ("l_receiptdate", "IN", "1994"),
            wanted="l_commitdate < l_receiptdate and l_shipdate < l_commitdate",
        ),
        f"select l_shipmode, count(*) filter ({URGENT}), count(*) filter (not {URGENT})"
        " from lineitem join orders on l_orderkey = o_orderkey where {} and l_shipmode in ('MAIL', 'SHIP')"
        " and l_commitdate < l_receiptdate and l_shipdate < l_commitdate"
        " and l_receiptdate between '1994-01-01' and '1994-12-31' group by 1 order by 1",
    ),
    14: (
        _spec(
            None,
            [f"100 * sum({NET}) filter (where part.p_type like 'PROMO%') / sum({NET})"],
            ("l_shipdate", "IN", "1995-09"),
        ),
        f"select 100 * sum({NET}) filter (p_type like 'PROMO%') / sum({NET})"
        " from lineitem join part on l_partkey = p_partkey"
        " where {} and l_shipdate between '1995-09-01' and '1995-09-30'",
    ),
    19: (
        _spec(
            None,
            [f"sum({NET})"],
            ("l_shipmode", "IN", "AIR", "AIR REG"),
            ("l_shipinstruct", "IN", "DELIVER IN PERSON"),
            wanted=WANTED_PARTS.format("part."),
        ),
        f"select sum({NET}) from lineitem join part on l_partkey = p_partkey where {{}}"
        f" and l_shipmode in ('AIR', 'AIR REG') and l_shipinstruct = 'DELIVER IN PERSON'"
        f" and ({WANTED_PARTS.format('')})",
    ),
}
RUN_CHART = (
    "query($id: ID!, $spec: ChartSpecInput!) { runChart(datasetId: $id, spec: $spec) { data { rows } } }"
)


def _agrees(ours: object, theirs: object) -> bool:
    if isinstance(theirs, float):  # DuckDB's averages and quotients
        return isinstance(ours, int | Decimal) and abs(float(ours) - theirs) <= abs(theirs) * 1e-12
    # An upload's text is trimmed, and its dates are ISO 8601.
    return ours == (theirs if isinstance(theirs, int | Decimal) else str(theirs).strip())


async def _upload_tables(bench: Bench, team: Team, database: duckdb.DuckDBPyConnection) -> str:
    """Returns the id of the line items."""
    generator = Path(sys.executable).with_name("tpchgen-cli")
    await run(
        generator, "parquet", "-s", SCALE, f"--tables={','.join(TABLES)}", f"--output-dir={bench.folder}"
    )
    ids = {}
    for table in TABLES:
        path = bench.folder / f"{table}.parquet"
        database.execute(f"create view {table} as from '{path}'")
        ids[table] = await team.upload(path)
    for table, column, other, other_column in RELATIONS:
        await team.client.do(
            "relateDatasets",
            datasetId=ids[table],
            column=column,
            name=other,
            otherDatasetId=ids[other],
            otherColumn=other_column,
        )
    return ids["lineitem"]


async def tpch(bench: Bench) -> None:
    async with open_team(bench) as team:
        with duckdb.connect() as database:
            items = await _upload_tables(bench, team, database)
            for number, (spec, sql) in QUESTIONS.items():
                ours, theirs = [], []
                for place in range(1, ROUNDS + 1):
                    # This drops no row, but keeps an earlier result from serving the chart.
                    unique = {"column": "l_linenumber", "operator": "GT", "values": [str(-place)]}
                    variables = {"id": items, "spec": spec | {"filters": [*spec["filters"], unique]}}
                    started = time.perf_counter()
                    body = await bench.graphql(team.server.url, team.client.token, RUN_CHART, **variables)()
                    ours.append(time.perf_counter() - started)
                    started = time.perf_counter()
                    expected = database.execute(sql.format(f"l_linenumber > -{place}")).fetchall()
                    theirs.append(time.perf_counter() - started)
                    rows = json.loads(body, parse_float=Decimal)["data"]["runChart"]["data"]["rows"]
                    cells = [
                        pair for both in zip(rows, expected, strict=True) for pair in zip(*both, strict=True)
                    ]
                    assert cells and all(_agrees(*pair) for pair in cells), (number, rows, expected)
                direct = statistics.median(theirs)
                what = f"Query {number} agrees; times DuckDB's {1000 * direct:.0f} ms"
                bench.check(what, statistics.median(ours) / direct, at_most=1.5)
