"""A small company to test in. It is built once, through the API, and each test gets a copy of its database."""

from contextlib import AsyncExitStack

from chartside.db.access import Role
from chartside.db.database import Database
from chartside.db.queries.accounts import people, tokens
from support.client import Client
from support.databases import execute
from support.instances import instance

SALES = """date,region,product,revenue,cost_usd,cost_eur
2025-01-10,EU,Tea,100.10,1,2
2025-01-20,US,Tea,200.20,1,2
2025-02-10,EU,Coffee,300.30,1,2
2026-03-10,US,Coffee,400.40,1,2
"""
PAYROLL = "department,salary\nResearch,77001\nSupport,55002\n"
REVENUE_SPEC = {
    "type": "BAR",
    "x": "date",
    "timeGrain": "YEAR",
    "measures": [{"column": "revenue", "aggregate": "SUM"}],
}
SALARY_SPEC = {"type": "BAR", "x": "department", "measures": [{"column": "salary", "aggregate": "SUM"}]}
MEMBERS = {
    "owner": ("Acme", Role.OWNER),
    "admin": ("Acme", Role.ADMIN),
    "editor": ("Acme", Role.EDITOR),
    "viewer": ("Acme", Role.VIEWER),
    "stranger": ("Other", Role.OWNER),
}


async def add_user(database_url, email, team_name, role):
    """What `chartside user add` does. Returns the token, the user's id and the team's."""
    db = Database(database_url, 1)
    try:
        async with db.transaction() as tx:
            user_id, team_id = await people.ensure_account(tx, email), await people.ensure_team(tx, team_name)
            await people.enrol(tx, user_id, team_id, role)
            secret, _ = await tokens.issue(tx, user_id, tokens.TokenKind.API, "Test")
    finally:
        await db.close()
    return secret, user_id, team_id


async def build(database_url, session):
    """Returns the ids and tokens that a World needs."""
    async with instance(database_url) as server:
        users = {
            name: await add_user(database_url, f"{name}@example.com", *place)
            for name, place in MEMBERS.items()
        }
        ids = {"team": users["owner"][2], "other_team": users["stranger"][2]}
        owner = Client(session, server.url, users["owner"][0])
        for prefix, name, rows, chart_name, spec in (
            ("", "Sales", SALES, "Revenue", REVENUE_SPEC),
            ("secret_", "Payroll", PAYROLL, "Salaries", SALARY_SPEC),
        ):
            dashboard = (await owner.do("createDashboard", teamId=ids["team"], name=name))["id"]
            dataset = (
                await owner.upload("uploadDataset", {"file": (f"{name}.csv", rows)}, dashboardId=dashboard)
            )["id"]
            chart = await owner.do(
                "createChart", dashboardId=dashboard, datasetId=dataset, name=chart_name, spec=spec
            )
            ids |= {
                f"{prefix}dashboard": dashboard,
                f"{prefix}dataset": dataset,
                f"{prefix}chart": chart["id"],
            }
        for name in ("editor", "viewer"):
            await owner.do(
                "setDashboardAccess", dashboardId=ids["dashboard"], userId=users[name][1], granted=True
            )
    return ids, users


class World:
    """Clients: owner, admin, editor and viewer of `team`, a stranger who owns `other_team`, and anonymous.

    Ids: `dashboard` (granted to the editor and the viewer) with `dataset` and `chart`, and likewise
    `secret_dashboard`, `secret_dataset` and `secret_chart`, which are granted to nobody.
    """

    def __init__(self, database_url, session, ids, users, settings):
        self.database_url, self.session, self.settings = database_url, session, settings
        self._users, self._stack = users, AsyncExitStack()
        vars(self).update(ids)

    async def __aenter__(self):
        self.use(await self.another_instance())
        return self

    async def __aexit__(self, *exception):
        await self._stack.aclose()

    def use(self, server):
        """Points all the clients at this instance, or server process."""
        self.server = server
        self.anonymous = Client(self.session, server.url)
        for name, (token, user_id, _) in self._users.items():
            setattr(self, name, Client(self.session, server.url, token, user_id, f"{name}@example.com"))

    async def another_instance(self, **settings):
        return await self._stack.enter_async_context(
            instance(**{"database_url": self.database_url, **self.settings, **settings})
        )

    async def add_user(self, name, role=Role.EDITOR, team_name="Acme"):
        token, user_id, _ = await add_user(self.database_url, f"{name}@example.com", team_name, role)
        return Client(self.session, self.server.url, token, user_id, f"{name}@example.com")

    async def grant(self, user, dashboard, granted=True):
        await self.owner.do("setDashboardAccess", dashboardId=dashboard, userId=user.id, granted=granted)

    async def sql(self, statement, *values):
        return await execute(self.database_url, statement, *values)
