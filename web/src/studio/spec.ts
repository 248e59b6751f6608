import { CHART_TYPES } from "@/chart/types";
import type {
  ChartSpecInput,
  ChartType,
  ColumnType,
  DatasetKind,
  FilterOperator,
  SpecFragment,
} from "@/gql/graphql";

export type Spec = SpecFragment;
export type Measure = Spec["measures"][number];
export type Filter = Spec["filters"][number];

export interface Column {
  name: string;
  type: ColumnType;
}

interface Dataset {
  kind: DatasetKind;
  columns: Column[];
  amountColumns: { name: string; unitColumn: string }[];
}

export const isDate = (column?: Column) => column?.type === "DATE" || column?.type === "DATETIME";

export const uses = (type: ChartType, setting: keyof Spec) => !CHART_TYPES[type].ignores.includes(setting);

const MEMBERSHIP = ["IN", "NOT_IN"] as const;
const ORDERED = ["GTE", "GT", "LTE", "LT", "BETWEEN", ...MEMBERSHIP] as const;
const DATED = ["LAST", "CURRENT", "PREVIOUS", ...ORDERED] as const;

export const OPERATORS: Record<ColumnType, readonly [FilterOperator, ...FilterOperator[]]> = {
  TEXT: [...MEMBERSHIP, "CONTAINS"],
  BOOLEAN: MEMBERSHIP,
  NUMBER: ORDERED,
  DATE: DATED,
  DATETIME: DATED,
};

/** The values that an operator takes, as they stand before any is filled in. */
export const BLANK_VALUES: Record<FilterOperator, string[]> = {
  IN: [],
  NOT_IN: [],
  CONTAINS: [],
  GT: [""],
  GTE: [""],
  LT: [""],
  LTE: [""],
  BETWEEN: ["", ""],
  LAST: ["30", "DAY"],
  CURRENT: ["MONTH"],
  PREVIOUS: ["1", "MONTH"],
  IS_MISSING: [],
  IS_PRESENT: [],
};

export const takesList = (operator: FilterOperator) => BLANK_VALUES[operator].length === 0;

export function blankFilter({ name, type }: Column): Filter {
  const [operator] = OPERATORS[type];
  return { column: name, operator, values: BLANK_VALUES[operator] };
}

/** Drops the empty lines that typing a list leaves. */
export const tidyFilters = (filters: Filter[]) =>
  filters.map((each) => (takesList(each.operator) ? { ...each, values: each.values.filter(Boolean) } : each));

export const ROW_COUNT: Measure = {
  column: null,
  aggregate: "COUNT",
  formula: null,
  name: null,
  calculation: null,
  format: null,
  mark: null,
  secondAxis: false,
};

/** The sum of the first number that is worth adding up, or else a count of rows. */
export function likelyMeasure(columns: Column[], taken: (string | null | undefined)[]): Measure {
  const amount = columns.find(
    ({ name, type }) => type === "NUMBER" && !taken.includes(name) && !/(^|[_ ])(id|year)$/i.test(name),
  );
  return amount ? { ...ROW_COUNT, column: amount.name, aggregate: "SUM" } : ROW_COUNT;
}

/** A first chart that the server accepts for any table. */
export function firstSpec(type: ChartType, { kind, columns, amountColumns }: Dataset): ChartSpecInput {
  const [date, text] = [columns.find(isDate), columns.find((each) => each.type === "TEXT")];
  const x = (CHART_TYPES[type].prefersCategories ? (text ?? date) : (date ?? text)) ?? columns[0];
  const measures = [likelyMeasure(columns, [uses(type, "x") ? x?.name : null])];
  const spec: ChartSpecInput = { type, x: x?.name, timeGrain: isDate(x) ? "MONTH" : null, measures };
  const currency = amountColumns.find(({ name }) => name === measures[0]?.column)?.unitColumn;
  // A file has a column of currencies only if it has several. Saved invoices always do.
  if (!currency || !(kind === "FILE" || uses(type, "series"))) return spec;
  if (!uses(type, "x")) return { type: "TABLE", x: currency, measures };
  return {
    ...spec,
    type: uses(type, "series") ? type : "BAR",
    series: spec.x === currency ? null : currency,
  };
}
