"""Turns a chart's table into a Vega-Lite spec, and that into a picture."""
