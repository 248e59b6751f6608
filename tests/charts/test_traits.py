"""The table of chart types is complete, and agrees with the spec."""

import pytest

from chartside.charts.spec import ChartSpec, ChartType
from chartside.charts.traits import TRAITS


@pytest.mark.parametrize("chart_type", ChartType)
def test_every_type_has_consistent_traits(chart_type):
    traits = TRAITS[chart_type]
    assert set(traits.ignores) <= ChartSpec.model_fields.keys()
    assert traits.uses("x") or not traits.needs_x
    assert traits.transposed is None or TRAITS[traits.transposed].transposed is chart_type
