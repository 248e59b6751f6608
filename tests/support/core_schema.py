"""The schema as graphql-core sees it, for tests that walk its types."""

import chartside.schema
from chartside.server.graphql.projection import core_schema

schema = core_schema(chartside.schema.schema)
