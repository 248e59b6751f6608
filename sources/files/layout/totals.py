"""Finds the rows that are totals of others.

Any row can equal a sum by chance, so the less a row stands out, the more the arithmetic must show. A row
for which the evidence falls short is doubtful: it stays in the table, and gets a note.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from .sums import Line, Match, Sums, is_close, judge_looks, match

SUMMARY_ROWS = 6  # a total, an average and their like, at the table's end
_LEAST_SIZE = 20  # smaller numbers add up by chance too often
_MAX_OPEN_GROUPS = 400
_PATTERN_SHARE = 0.8  # of rows that look alike must add up for them to be a pattern
_ROUNDS = 4

Verdicts = dict[Line, bool]  # True for a total, False for a doubtful row


def find_totals(lines: list[Line]) -> Verdicts:
    judge_looks(lines)
    verdicts: Verdicts = {}
    rest = [line for line in lines if any(value is not None for value in line.values)]
    # Taking out one level of totals can reveal the next.
    for _ in range(_ROUNDS):
        for search in (_summary, _subtotals, _totals_of_groups, _outline, _total_of_all):
            found = search(rest) if len(rest) > 1 else {}
            verdicts |= found
            if any(found.values()):
                rest = [line for line in rest if not found.get(line)]
                break
        else:
            break
    return dict.fromkeys(_like_sums_above(rest), False) | verdicts | _leftovers(lines, rest, verdicts)


def _like_sums_above(lines: list[Line]) -> Iterator[Line]:
    """Rows whose only sign is that each value is the sum of all above it. The last row's may be rounded."""
    if not lines:
        return
    above = Sums.of([], len(lines[0].values))
    for line in lines:
        sums = [
            (value, total, terms) for value, total, terms, _ in zip(line.values, *above, strict=True) if value
        ]
        if (
            line.count == 1
            and not line.is_ordinary
            and any(terms > 2 and abs(value) >= _LEAST_SIZE for value, _, terms in sums)
            and all(
                is_close(v, total, terms if line is lines[-1] else 0, most=0.01) for v, total, terms in sums
            )
        ):
            yield line
        above = above.plus(line)


def _leftovers(lines: list[Line], rest: list[Line], verdicts: Verdicts) -> Verdicts:
    """Rows that look like totals but do not add up, as happens when a part is missing or was changed."""
    looks = {line.look for line, is_total in verdicts.items() if is_total}
    found: Verdicts = {}
    for line in rest:
        if line.oddness > 2 or (line.oddness > 1 and line.look in looks):
            found[line] = line.oddness > 2 and line.look in looks
    for line in rest[:1] + rest[-1:]:
        if line.has_word and _is_largest(line, rest):
            others = [other for other in lines if other is not line]
            counts_subtotals = match(line, Sums.of(others, len(line.values)), others[0], rounded=True)
            found[line] = (
                found.get(line) or bool(counts_subtotals) or _covers_gaps(line, others, verdicts | found)
            )
    return found


def _covers_gaps(line: Line, others: list[Line], verdicts: Verdicts) -> bool:
    """Whether it exceeds the sum of a column in which some values are missing."""
    parts = [other.values for other in others if not verdicts.get(other) and any(other.labels)]
    columns = zip(line.values, zip(*parts, strict=True), strict=False)
    return any(
        value and None in column and value >= sum(filter(None, column)) > 0 for value, column in columns
    )


def _is_largest(line: Line, lines: Sequence[Line]) -> bool:
    others = [other for other in lines if other is not line]
    return len(others) > 1 and any(
        value and all(abs(value) > abs(other.values[column] or 0) / other.count for other in others)
        for column, value in enumerate(line.values)
    )


def _verdict(line: Line, found: Match, closes_table: bool) -> bool | None:
    """For a row on its own. `closes_table`: it is the first or last row, and the sum of all the others."""
    if line.has_word:
        return found.terms > 1 or line.oddness > 2 or closes_table
    if found.terms < 2:
        return None
    is_large = found.size >= _LEAST_SIZE
    if line.oddness > 1:
        if found.misses and not (line.is_named or (is_large and closes_table)):
            return False
        return found.terms > 2 or (closes_table and found.misses <= found.columns)
    if found.misses > (found.columns if found.terms > 2 and is_large else 0):
        return None
    if line.is_ordinary:
        return False if is_large and (line.oddness or (found.terms > 2 and closes_table)) else None
    signs = (found.terms > 2) + closes_table + line.oddness + (found.columns > (1 if found.terms > 2 else 2))
    is_whole = closes_table or not found.misses
    return is_large and is_whole and signs > 1 and (found.terms > 2 or found.columns > 1)


def _is_explained(line: Line, lines: list[Line]) -> bool:
    """Whether the row is marked, or each of its numbers is the sum of the others or could be their average."""
    others = [other for other in lines if other is not line]
    if _stand_apart([line], others):
        return True
    for column, value in enumerate(line.values):
        parts = [(each, other.count) for other in others if (each := other.values[column]) is not None]
        if value and parts:
            sizes = [each / count for each, count in parts]
            is_sum = is_close(value, sum(each for each, _ in parts), len(parts), most=0.01)
            if not (is_sum or min(sizes) < value < max(sizes) or set(sizes) == {value}):
                return False
    return True


def _subtotals(lines: list[Line]) -> Verdicts:
    """Rows that stand out, and are the sum of the rows just above them or just below."""
    if not any(line.oddness for line in lines):
        return {}
    above, below = _subtotals_after_rows(lines), _subtotals_after_rows(lines[::-1])
    return below | above if sum(above.values()) >= sum(below.values()) else below


def _subtotals_after_rows(lines: list[Line]) -> Verdicts:
    matches = dict(_closed_groups(lines))
    looks = Counter(line.look for line in lines[1:] if line.oddness)  # the first may be the grand total
    matched = Counter(line.look for line in matches)
    proven = Counter(
        line.look
        for line, (found, _) in matches.items()
        if found.terms > 2 or (found.terms > 1 and (line.oddness > 1 or found.misses < found.columns))
    )
    verdicts = {}
    for line, (found, is_whole) in matches.items():
        look = line.look
        is_pattern = proven[look] and matched[look] >= max(2, looks[look] * _PATTERN_SHARE)
        verdict = True if is_pattern else _verdict(line, found, is_whole and line is lines[-1])
        if verdict is not None:
            verdicts[line] = verdict
    credible = _credible_looks(lines, {line: found for line, (found, _) in matches.items()})
    whole = lines[-1] if lines[-1] in matches and matches[lines[-1]][1] else None
    return {
        line: verdict
        and (line.is_named or line.look in credible or (line is whole and _is_explained(line, lines)))
        for line, verdict in verdicts.items()
    }


def _credible_looks(lines: list[Line], matches: dict[Line, Match]) -> set[tuple[bool, ...]]:
    """The looks of rows that add up too well for chance.

    Many runs of rows are tried, so some row with a missing cell will equal one. A subtotal shows more: all
    its numbers agree, it is larger than any plain row, and rows with the same blanks add up as well.
    """
    inner = [line for line in lines[1:-1] if line not in matches]
    plain = [line for line in inner if not line.oddness]
    peaks = [
        max((abs(line.values[column] or 0) / line.count for line in plain), default=0)
        for column in range(len(lines[0].values))
    ]
    failed = Counter(line.blanks for line in inner if line.oddness and not line.is_named)
    held = Counter(line.blanks for line, found in matches.items() if found.terms > 1)
    looks = set()
    for line, found in matches.items():
        is_large = found.size >= _LEAST_SIZE
        is_outsized = is_large and any(
            abs(value or 0) == found.size > peak for value, peak in zip(line.values, peaks, strict=True)
        )
        is_rule = held[line.blanks] >= (held[line.blanks] + failed[line.blanks]) * _PATTERN_SHARE
        repeats = is_rule and held[line.blanks] > 1
        signs = (not found.misses) + is_outsized + is_rule + repeats + (is_large and found.columns > 1)
        if found.terms > 1 and (line.is_named or signs > 2):
            looks.add(line.look)
    return looks


def _closed_groups(lines: list[Line]) -> Iterator[tuple[Line, tuple[Match, bool]]]:
    """Each row that equals a group of rows before it, and whether that group is all of them."""
    running = zero = Sums.of([], len(lines[0].values))
    starts = [zero]  # the running sums where a group may have begun
    runs: dict[int, tuple[str, Sums]] = {}  # by column: the latest label, and the sums where it began
    previous = None
    for line in lines:
        if line.oddness and previous:
            named = [
                start for column, (label, start) in runs.items() if label and label in line.labels[column]
            ]
            recent = starts[: -_MAX_OPEN_GROUPS if line.oddness > 1 else -4 : -1]
            tried = (
                (s, match(line, running.minus(s), previous, line.oddness > 1))
                for s in (*recent, zero, *named)
            )
            start, found = next(
                ((s, m) for s, m in tried if m and (m.terms > 1 or not m.misses)), (zero, None)
            )
            if found:
                yield line, (found, start is zero)
                while any(each is start for each in recent) and starts[-1] is not start:
                    starts.pop()
                starts.append(running)
                continue
        for column, label in enumerate(line.labels):
            if column not in runs or runs[column][0] != label:
                runs[column] = (label, running)
        running, is_first, previous = running.plus(line), previous is None, line
        if line.oddness > (0 if is_first else 1):  # perhaps a total of other rows than those before it
            starts.append(running)


def _summary(lines: list[Line]) -> Verdicts:
    """Last rows that each give the sum, mean, median, count or an extreme of the rows above."""
    for size in range(min(SUMMARY_ROWS, len(lines) - 2), 0, -1):
        body, end = lines[:-size], lines[-size:]
        if any(line.count > 1 or line.is_ordinary for line in end):
            continue
        statistics = []
        for line in end:
            if not (name := _statistic(line, body)):
                break
            statistics.append(name)
        else:
            if len(set(statistics)) < size or statistics == ["sum"]:
                continue
            if "sum" in statistics and (len(body) > 2 or end[statistics.index("sum")].oddness):
                total = end[statistics.index("sum")]
                return dict.fromkeys(end, _is_large(total) or _stand_apart([total], body))
            if ("mean" in statistics or size > 1) and len(body) > 2 and all(line.oddness for line in end):
                is_sure = all(line.oddness > 1 for line in end) or len(body) > 3
                is_telling = any(line.is_named for line in end) or (
                    "mean" in statistics and _is_mean_of_unequal(end[statistics.index("mean")], body)
                )
                return dict.fromkeys(end, is_sure and is_telling and _stand_apart(end, body))
            if statistics == ["mean"] and _is_mean_of_unequal(end[0], body):
                return {end[0]: False}
    return {}


def _is_large(line: Line) -> bool:
    return any(abs(value) >= _LEAST_SIZE for value in line.values if value)


def _stand_apart(end: list[Line], body: list[Line]) -> bool:
    """Whether a label marks one of the rows, or each has blank labels that no row of the body has."""
    usual = {line.blanks for line in body}
    return any(line.is_named for line in end) or all(line.blanks not in usual for line in end)


def _is_mean_of_unequal(line: Line, body: list[Line]) -> bool:
    is_large = all(abs(value) >= _LEAST_SIZE for value in line.values if value)
    return is_large and len(body) > 2 and all(other.values != line.values for other in body)


def _statistic(line: Line, body: list[Line]) -> str | None:
    """What the row gives. Unless a label marks it, one column that agrees among several is not enough."""
    columns = [_statistics(line, column, body) for column, value in enumerate(line.values) if value]
    for name in (name for names in columns for name in names):
        share = sum(name in names for names in columns) / len(columns)
        # A total may stand beside an average price.
        if line.is_named or share >= (0.5 if name == "sum" and _is_large(line) else 1):
            return name
    return None


def _statistics(line: Line, column: int, body: list[Line]) -> list[str]:
    value = line.values[column]
    parts = [(each, other.count) for other in body if (each := other.values[column]) is not None]
    if not value or not parts:
        return []
    total, count = sum(each for each, _ in parts), sum(count for _, count in parts)
    singles = [each for each, count in parts if count == 1] or [0.0]
    is_repeat = not line.is_named and any(is_close(value, each, 0) for each in singles)
    agrees = {
        "sum": not is_repeat and is_close(value, total, count if line.oddness > 1 else 0),
        "mean": is_close(value, total / count, 1, most=0.005),
        "count": value == count,
        "least": value == min(singles),
        "most": value == max(singles),
        "median": value == median(singles),
    }
    return [name for name, does_agree in agrees.items() if does_agree]


def _sums_of_the_rest(group: list[Line], rounded: bool) -> Iterator[tuple[Line, Match]]:
    """The rows that equal all the others of their group."""
    totals = [sum(filter(None, column)) for column in zip(*(line.values for line in group), strict=True)]
    for line in group:
        is_half = any(
            v and abs(2 * v - total) <= abs(v) / 500 for v, total in zip(line.values, totals, strict=True)
        )
        if line.count == 1 and is_half:
            others = [other for other in group if other is not line]
            if found := match(line, Sums.of(others, len(totals)), others[0], rounded or line.oddness > 1):
                yield line, found


def _total_of_all(lines: list[Line]) -> Verdicts:
    verdicts = {
        line: verdict and _is_explained(line, lines)
        for line, found in _sums_of_the_rest(lines, rounded=False)
        # The first of three rows is as often a whole that the others split up, like revenue above costs and profit.
        if (verdict := _verdict(line, found, line is lines[-1] or (line is lines[0] and _leads(line, found))))
        is not None
    }
    return verdicts if sum(verdicts.values()) < 2 else {}


def _leads(line: Line, found: Match) -> bool:
    return found.terms > 2 or line.oddness > 0


def _totals_of_groups(lines: list[Line]) -> Verdicts:
    """One label, such as "Both sexes", whose rows equal the rows that differ from them only in that label."""
    width = len(lines[0].labels)
    if width < 2 or any(line.count > 1 for line in lines):
        return {}
    for column in range(width):
        groups = defaultdict[tuple[str, ...], list[Line]](list)
        for line in lines:
            groups[*line.labels[:column], *line.labels[column + 1 :]].append(line)
        large = [group for group in groups.values() if len(group) > 2]
        present = Counter(line.labels[column] for group in large for line in group)
        hits = defaultdict[str, dict[Line, Match]](dict)
        for group in large:
            for line, found in _sums_of_the_rest(group, rounded=True):
                if found.terms > 1 and found.misses <= found.columns:
                    hits[line.labels[column]][line] = found
        for label, matches in hits.items():
            if len(matches) >= max(2, present[label] * _PATTERN_SHARE):
                are_last = matches.keys() <= {group[-1] for group in large}
                doubtful = {line: False for line in lines if line.labels[column] == label}
                return doubtful | dict.fromkeys(matches, _is_sure(matches, are_last))
    return {}


def _is_sure(matches: dict[Line, Match], are_last: bool) -> bool:
    """For rows that add up in one way, group after group."""
    if any(line.oddness > 1 for line in matches):
        return True
    found = matches.values()
    is_plain = any(each.terms > 2 for each in found) or (are_last and sum(each.columns for each in found) > 2)
    return is_plain and max(each.size for each in found) >= _LEAST_SIZE


def _outline(lines: list[Line]) -> Verdicts:
    """A table that is wholly made of groups with a sum above or below each, as a pivot table is."""
    for rows, has_grand_total in ((lines[:-1], True), (lines[1:], True), (lines, False)):
        outer = lines[-1] if rows[0] is lines[0] else lines[0]
        for are_last in (False, True):
            heads = _heads(rows[::-1] if are_last else rows)
            if sum(found.terms > 1 for found in heads.values()) < 2 or all(
                line.is_ordinary for line in heads
            ):
                continue
            if not has_grand_total:
                return dict.fromkeys(heads, _is_sure(heads, are_last))
            if match(outer, Sums.of(heads, len(outer.values)), next(iter(heads)), outer.oddness > 1):
                return dict.fromkeys([*heads, outer], True)
    return {}


def _heads(lines: list[Line]) -> dict[Line, Match]:
    """Splits all the rows into groups that each follow their sum, or gives nothing."""
    heads, rest = {}, iter(lines)
    for head in rest:
        column = max(range(len(head.values)), key=lambda column: abs(head.values[column] or 0))
        wanted, total, group = head.values[column] or 0, 0.0, []
        for line in rest:
            group.append(line)
            total += line.values[column] or 0
            if is_close(wanted, total, 0):
                break
        found = (
            match(head, Sums.of(group, len(head.values)), group[0], False)
            if is_close(wanted, total, 0) and group
            else None
        )
        if not found or head.count > 1 or found.misses > found.columns:
            return {}
        heads[head] = found
    return heads
