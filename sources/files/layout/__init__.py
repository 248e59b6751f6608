"""Tables as people lay them out: under titles, above notes, among totals, and with periods as columns."""
