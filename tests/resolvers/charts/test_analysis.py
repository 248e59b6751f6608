"""Formulas and calculations through the API, on tables small enough to work out by hand."""

from itertools import count

import pytest

from support.invoice_files import Sample, factur_x_xml

RESULT = """
    data { columns { name } rows truncated partialPeriods restLabel notes { code } totals { byX overall } }
    dataFailure { message }"""
ORDERS = """Order Date,Ship Date,Customer,Sub-Category,Sales,Profit
2024-01-02,2024-01-04,ann,Desks,100,10
2024-11-15,2024-11-16,bob,Desks,200,-20
2024-12-15,2024-12-21,ann,Lamps,300,60
2025-01-15,2025-01-18,cy,Other,150,30
2025-03-10,2025-03-18,bob,Pens,50,20
"""
AMOUNTS = """shop,item,amount,currency,pieces
a,pen,10,EUR,1
a,ink,30,EUR,3
b,cap,200,USD,2
c,pen,5,EUR,1
"""
MONTHS = {"x": "Order Date", "timeGrain": "MONTH"}
_NUMBERS = count()


class Dataset:
    def __init__(self, world, id):
        self.world, self.id = world, id

    async def run(self, *measures, type="TABLE", **spec):
        """The chart's table, or the message of its refusal. A measure may be just its formula."""
        measures = [{"formula": each} if isinstance(each, str) else each for each in measures]
        chart = await self.world.owner.attempt(
            "createChart",
            RESULT,
            dashboardId=self.world.dashboard,
            datasetId=self.id,
            name="Chart",
            spec={"type": type, "measures": measures, **spec},
        )
        return chart.get("message") or chart["data"] or chart["dataFailure"]["message"]

    async def rows(self, *measures, **spec):
        table = await self.run(*measures, **spec)
        assert isinstance(table, dict), table
        return table["rows"]


async def upload(world, text):
    files = {"file": (f"{next(_NUMBERS)}.csv", text)}
    return Dataset(
        world, (await world.owner.upload("uploadDataset", files, dashboardId=world.dashboard))["id"]
    )


def calculated(kind, formula="sum(sales)", **options):
    return {"formula": formula, "calculation": {"kind": kind, **options}}


def where(column, operator, *values):
    return [{"column": column, "operator": operator, "values": values}]


def fields(**formulas):
    return [{"name": name, "formula": formula} for name, formula in formulas.items()]


@pytest.fixture(scope="module")
async def orders(shared_world):
    return await upload(shared_world, ORDERS)


@pytest.fixture(scope="module")
async def amounts(shared_world):
    return await upload(shared_world, AMOUNTS)


@pytest.fixture(scope="module")
async def many(shared_world):
    """Names from B0 to B5999 and from a0 to a5999, with the values from 0 to 11,999."""
    lines = (f"{'aB'[n % 2]}{n // 2},s{n % 3},{n}\n" for n in range(12_000))
    return await upload(shared_world, "name,kind,value\n" + "".join(lines))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("100.0 * SUM(profit) / sum([Sales])", 12.5),
        ("round(avg(profit::float / sales), 2)", 0.16),
        ("count(distinct sub_category)", 4),
        ("sum(case when profit < 0 then 1 else 0 end) + countif(sales > 100)", 4),
        ("avg(ship_date - [order date] > 3)", 0.4),
        ("sum(datediff(day, order_date, ship_date))", 20),
        ("max(date_part('day', ship_date - order_date))", 8),
        ("max(extract(epoch from ship_date - order_date)) / 3600", 192),
        ("min(extract(epoch from order_date))", 1_704_153_600),
        ("variance(sales)", 9250),
        ("round(stddev_pop(sales), 3)", 86.023),
        ("sum(try_cast(sales as double))", 800),
        ("min(strftime(order_date, '%Y-%m-%d %a'))", "2024-01-02 Tue"),
        ("max(strftime('%y/%m', order_date))", "25/03"),
        ("""max(to_char(order_date, 'YYYY-"Q"Q, FMMonth DD'))""", "2025-Q1, March 10"),
    ],
)
async def test_formulas_as_people_write_them(orders, formula, expected):
    assert await orders.rows(formula) == [[expected]]


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("count(distinct Sub-Category)", 'Write "Sub-Category" in double quotes'),
        ("sum(sales) as total", "Leave out AS"),
        ("=sum(sales)", "Leave out the ="),
        ("select sum(sales) from orders", "no SELECT"),
        ("sum((select 1))", "not allowed"),
        ("sum(sales ^ 2)", "power(number, exponent)"),
        ("max(now())", "current_date"),
        ("sum(sales) / sum(sum(sales)) over ()", "SHARE_OF_TOTAL"),
        ("lag(sum(sales)) over (order by order_date)", "DIFFERENCE"),
        ("max(date_trunc(order_date, month))", "the unit comes first"),
        ("max(to_char(order_date, 'YYYY-WW'))", "no code WW"),
        ("max(strftime(order_date, '%j'))", "no code %j"),
        ("sum(customer::int)", "change the column's type"),
    ],
)
async def test_a_refused_formula_says_what_would_fit(orders, formula, advice):
    assert advice in await orders.run(formula)


async def test_calculations_look_back_past_the_date_filter(orders):
    measures = (
        calculated("RUNNING_TOTAL"),
        calculated("RUNNING_TOTAL", restartEvery="YEAR"),
        calculated("MOVING_AVERAGE", periods=2),
        calculated("PERCENT_CHANGE", unit="YEAR"),
    )
    table = await orders.run(*measures, **MONTHS, filters=where("Order Date", "GTE", "2024-12"))
    assert table["rows"] == [
        ["2024-12-01", 300, 600, 250, None],
        ["2025-01-01", 450, 150, 225, 0.5],
        ["2025-02-01", 450, 150, 75, None],
        ["2025-03-01", 500, 200, 25, None],
    ]
    assert table["partialPeriods"] == ["2025-03-01"]


async def test_a_window_shorter_than_the_grain_counts_the_charts_periods_and_says_so(orders):
    average = calculated("MOVING_AVERAGE", periods=2, unit="MONTH")
    table = await orders.run(average, x="Order Date", timeGrain="YEAR")
    assert table["rows"] == [["2024-01-01", None], ["2025-01-01", 400]]
    assert table["columns"][1]["name"] == "sum(sales), 2-year average"


async def test_a_period_that_a_filter_excludes_is_not_shown_as_zero(orders):
    filters = where("Order Date", "GTE", "2024-12") + where("Order Date", "NOT_IN", "2025-01")
    assert await orders.rows("sum(sales)", "avg(sales)", **MONTHS, filters=filters) == [
        ["2024-12-01", 300, 300],
        ["2025-02-01", 0, None],
        ["2025-03-01", 50, 50],
    ]


async def test_the_rest_is_worked_out_from_its_rows_and_kept_apart_from_a_real_other(orders):
    measures = "avg(sales)", calculated("SHARE_OF_TOTAL"), calculated("RUNNING_TOTAL")
    table = await orders.run(*measures, x="Sub-Category", sort="X_DESCENDING", limit=2, groupRest=True)
    assert table["rows"] == [
        ["Pens", 50, 0.0625, 50],
        ["Other", 150, 0.1875, 200],
        ["Other*", 200, 0.75, 800],
    ]
    assert table["restLabel"] == "Other*"


async def test_the_other_series_has_its_own_running_total(orders):
    spec = {"x": "Order Date", "timeGrain": "YEAR", "series": "Customer", "seriesLimit": 1, "groupRest": True}
    assert await orders.rows(calculated("RUNNING_TOTAL"), **spec) == [
        ["2024-01-01", "ann", 400],
        ["2024-01-01", "Other", 200],
        ["2025-01-01", "ann", 400],
        ["2025-01-01", "Other", 400],
    ]


async def test_numbers_that_end_in_the_rest_become_text(orders):
    rows = await orders.rows("sum(profit)", x="Sales", limit=2, groupRest=True)
    assert rows == [["50", 20], ["100", 10], ["Other", 70]]


async def test_groups_over_a_threshold(orders):
    over = where("sum(sales)", "GT", "200")
    assert await orders.rows("sum(sales)", x="Customer", resultFilters=over) == [["ann", 400], ["bob", 250]]


async def test_one_line_for_each_year(orders):
    rows = await orders.rows(
        "sum(sales)", x="Order Date", xPart="QUARTER", series="Order Date", seriesPart="YEAR"
    )
    assert rows == [["Q1", 2024, 100], ["Q1", 2025, 200], ["Q4", 2024, 500]]


async def test_cohorts_total_their_customers_and_not_their_cells(orders):
    cohort = fields(
        first="year(min(order_date) over (partition by customer))", age="year(order_date) - first"
    )
    table = await orders.run("count(distinct customer)", type="PIVOT", x="first", series="age", fields=cohort)
    assert table["rows"] == [[2024, 0, 2], [2024, 1, 1], [2025, 0, 1]]
    assert table["totals"] == {"byX": [[2024, 2], [2025, 1]], "overall": [3]}


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        (40, [[-40, 1], [0, 3], [40, 1]]),
        (1e15, [[-1e15, 1], [0, 4]]),
        (1e-9, [[-20, 1], [10, 1], [20, 1], [30, 1], [60, 1]]),
    ],
)
async def test_histograms_with_bins_of_any_width(orders, width, expected):
    assert await orders.rows("count(*)", type="HISTOGRAM", x="Profit", binWidth=width) == expected


@pytest.mark.parametrize("kind", ["RUNNING_TOTAL", "PERCENT_CHANGE", "SHARE_OF_TOTAL"])
async def test_no_rows_give_an_empty_table(orders, kind):
    limits = {"series": "Customer", "seriesLimit": 1, "limit": 1, "groupRest": True}
    nobody = where("Customer", "IN", "nobody")
    assert await orders.rows(calculated(kind), type="PIVOT", **MONTHS, **limits, filters=nobody) == []


@pytest.mark.parametrize(
    "formula",
    [
        "sum(amount * pieces)",
        "sum(amount * case when amount > 100 then 0.9 else 1 end)",
        "sum(amount * (amount / sum(amount) over (partition by currency)))",
        "sum(amount * 2) filter (where currency <> 'CZK')",
        "sum(case when currency <> 'CZK' then amount / pieces else 0 end)",
        "stddev(amount)",
    ],
)
async def test_no_formula_adds_up_currencies(amounts, formula):
    assert 'differ in "currency"' in await amounts.run(formula)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("sum(amount * case when currency = 'EUR' then 25 else 20 end)", 5125),
        ("sum(case when currency = 'EUR' then amount * 2 else amount end)", 290),
        ("sum(case when currency = 'EUR' then amount else 0 end)", 45),
    ],
)
async def test_a_formula_may_convert_or_pick_a_currency(amounts, formula, expected):
    assert await amounts.rows(formula) == [[expected]]


async def test_calculations_the_rest_and_totals_keep_currencies_apart(amounts):
    first_shop = {"x": "shop", "sort": "X_ASCENDING", "limit": 1, "groupRest": True}
    for refusal in (
        await amounts.run(calculated("RUNNING_TOTAL", "sum(amount)"), x="shop"),
        await amounts.run(calculated("SHARE_OF_TOTAL", "sum(amount)"), x="shop"),
        await amounts.run("sum(amount)", **first_shop),
        await amounts.run("sum(amount)", type="BAR", series="currency", stacking="STACKED", **first_shop),
    ):
        assert 'differ in "currency"' in refusal
    pivot = await amounts.run("sum(amount)", type="PIVOT", x="currency", series="item")
    assert pivot["totals"] == {"byX": [["EUR", 45], ["USD", 200]], "overall": [None]}


async def test_a_histogram_bins_one_currency(amounts):
    bins = {"type": "HISTOGRAM", "x": "amount", "binWidth": 1000}
    assert 'differ in "currency"' in await amounts.run("count(*)", **bins)
    doubled = {"x": "twice", "fields": [{"name": "twice", "formula": "amount * 2"}]}
    assert 'differ in "currency"' in await amounts.run("count(*)", **bins | doubled)
    assert await amounts.rows("sum(amount)", **bins, filters=where("currency", "IN", "EUR")) == [[0, 45]]


async def test_saved_invoices_keep_their_currency_through_a_formula(world):
    conversation = await world.owner.do("createConversation", teamId=world.team)
    samples = Sample(number="1", currency="EUR"), Sample(number="2", currency="USD")
    files = {f"files.{n}": (f"{n}.xml", factur_x_xml(sample)) for n, sample in enumerate(samples)}
    read = await world.owner.upload(
        "extractInvoices", files, "drafts { id }", conversationId=conversation["id"]
    )
    for draft in read["drafts"]:
        await world.owner.do("saveInvoice", draftId=draft["id"], dashboardId=world.dashboard)
    datasets = (await world.owner.node(world.dashboard, "Dashboard", "datasets { id kind }"))["datasets"]
    [invoices] = [Dataset(world, each["id"]) for each in datasets if each["kind"] == "INVOICES"]
    discounted = "sum(amount * if(amount > 100, 0.98, 1))"
    assert "would combine amounts" in await invoices.run(discounted)
    assert [row[0] for row in await invoices.rows(discounted, x="Currency")] == ["EUR", "USD"]


async def test_limits_and_filters_see_all_of_very_many_groups(many):
    assert (await many.run("sum(value)", x="name"))["truncated"]
    top = await many.run("count(*)", "sum(value)", x="name", sortBy="sum(value)", limit=1, groupRest=True)
    assert (top["rows"], top["truncated"]) == ([["B5999", 1, 11_999], ["Other", 11_999, 71_982_001]], False)
    highest = {"resultFilters": where("sum(value)", "GT", "11996"), "sort": "VALUE_ASCENDING", "limit": 2}
    rows = await many.rows("sum(value)", x="name", series="kind", **highest)
    assert rows == [["B5998", "s0", 11_997], ["a5999", "s1", 11_998]]


async def test_what_needs_too_many_groups_is_refused_or_noted(many):
    most = {"x": "name", "resultFilters": where("sum(value)", "GT", "500"), "limit": 1}
    for refusal in (
        await many.run("sum(value)", groupRest=True, **most),
        await many.run("sum(value)", series="kind", **most),
        await many.run(calculated("SHARE_OF_TOTAL", "sum(value)"), x="kind", series="name", limit=1),
    ):
        assert "more than 10,000 groups" in refusal
    by_name = await many.run("count(*)", x="name", sort="X_ASCENDING", limit=1)
    assert by_name["notes"] == [{"code": "sorted_in_part"}]


@pytest.mark.parametrize(
    ("days", "partial"),
    [
        (["01-01", "02-01", "03-01"], []),
        (["01-31", "02-28", "03-31"], []),
        (["01-01", "01-17", "02-09", "03-01"], ["2025-03-01"]),
        (["01-31", "02-09", "03-02", "03-31"], ["2025-01-01"]),
    ],
)
async def test_one_row_a_month_covers_its_month_and_daily_rows_do_not(shared_world, days, partial):
    dataset = await upload(shared_world, "day,sales\n" + "".join(f"2025-{day},1\n" for day in days))
    assert (await dataset.run("sum(sales)", x="day", timeGrain="MONTH"))["partialPeriods"] == partial


async def test_the_hour_that_the_clocks_skip_is_no_period(world):
    await world.owner.do("updateTeam", teamId=world.team, timeZone="Europe/Prague")
    dataset = await upload(world, "at,sales\n2025-03-30T00:30:00Z,10\n2025-03-30T01:30:00Z,30\n")
    measures = calculated("DIFFERENCE"), calculated("MOVING_AVERAGE", periods=2)
    assert await dataset.rows(*measures, x="at", timeGrain="HOUR") == [
        ["2025-03-30T01:00:00", None, None],
        ["2025-03-30T03:00:00", 20, 20],
    ]


async def test_times_are_subtracted_to_the_second(shared_world):
    dataset = await upload(shared_world, "opened,closed\n2025-03-01 23:59:50,2025-03-03 00:00:20\n")
    formulas = "max(extract(epoch from (closed - opened)))", "max(extract(day from closed - opened))"
    assert await dataset.rows(*formulas) == [[86_430, 1]]


async def test_a_dataset_without_rows(shared_world):
    dataset = await upload(shared_world, "shop,item\n")
    assert await dataset.rows("count(*)") == [[0]]
    share = calculated("SHARE_OF_TOTAL", "count(*)")
    assert await dataset.rows(share, type="PIVOT", x="shop", series="item", limit=1, groupRest=True) == []
