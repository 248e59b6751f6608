"""Works out a chart's table from the groups that its source returns, in the same way for every source."""
