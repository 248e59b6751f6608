import { Minus, Plus } from "lucide-react";
import type { Aggregate } from "@/gql/graphql";
import { IconButton } from "@/ui/buttons";
import { entriesOf, Field, SelectField, Toggle } from "@/ui/fields";
import { ColumnSelect, Group, ListGroup } from "./controls";
import { FilterFields } from "./FilterFields";
import { useT } from "./messages";
import { blankFilter, type Column, isDate, likelyMeasure, type Measure, type Spec, uses } from "./spec";
import { TypePicker } from "./TypePicker";

const STARTING_COLORS = ["#3b6fe0", "#f29d38", "#1fa98c", "#e5566d", "#8d62d9", "#45b4e6"];

interface Props {
  spec: Spec;
  columns: Column[];
  onChange(changes: Partial<Spec>): void;
}

/** Every setting of a spec, less those that its type ignores. */
export function SpecFields({ spec, columns, onChange }: Props) {
  const t = useT();
  const x = columns.find(({ name }) => name === spec.x);
  const grains = entriesOf(t.grains).filter(([grain]) => grain !== "HOUR" || x?.type !== "DATE");

  function setX(column: Column | undefined) {
    const kept = spec.timeGrain === "HOUR" && column?.type === "DATE" ? "DAY" : spec.timeGrain;
    onChange({
      x: column?.name ?? null,
      timeGrain: !isDate(column) ? null : isDate(x) ? kept : "MONTH",
      ...((!column || column.name === spec.series) && { series: null }),
    });
  }

  return (
    <>
      <div className="p-4">
        <TypePicker value={spec.type} onChange={(type) => onChange({ type })} />
      </div>
      {uses(spec.type, "x") && (
        <Group title={t.grouping}>
          <div className="grid auto-cols-fr grid-flow-col gap-2">
            <ColumnSelect
              label={t.x}
              columns={columns}
              none={spec.type === "TABLE" ? t.none : undefined}
              value={spec.x}
              onChange={setX}
            />
            {(isDate(x) || spec.timeGrain) && (
              <SelectField
                label={t.timeGrain}
                options={[["", t.none], ...grains]}
                value={spec.timeGrain ?? ""}
                onChange={(grain) => onChange({ timeGrain: grain || null })}
              />
            )}
          </div>
          {uses(spec.type, "series") && (
            <ColumnSelect
              label={t.series}
              columns={columns.filter((each) => each !== x)}
              none={t.none}
              value={spec.series}
              onChange={(column) => onChange({ series: column?.name ?? null })}
            />
          )}
        </Group>
      )}
      <ListGroup
        title={t.measures}
        addLabel={t.addMeasure}
        itemLabel={t.measure}
        items={spec.measures}
        least={1}
        create={() => likelyMeasure(columns, [spec.x, ...spec.measures.map(({ column }) => column)])}
        onChange={(measures) => onChange({ measures })}
      >
        {(measure, change) => <MeasureFields measure={measure} columns={columns} onChange={change} />}
      </ListGroup>
      <ListGroup
        title={t.filters}
        addLabel={t.addFilter}
        itemLabel={t.filter}
        items={spec.filters}
        create={() => columns[0] && blankFilter(columns[0])}
        onChange={(filters) => onChange({ filters })}
      >
        {(filter, change) => <FilterFields filter={filter} columns={columns} onChange={change} />}
      </ListGroup>
      {uses(spec.type, "sort") && (
        <Group title={t.order}>
          <div className="grid grid-cols-[3fr_2fr] gap-2">
            <SelectField
              label={t.sort}
              options={[["", t.automatic], ...entriesOf(t.sorts)]}
              value={spec.sort ?? ""}
              onChange={(sort) => onChange({ sort: sort || null })}
            />
            <Field
              label={t.limit}
              type="number"
              className="min-w-0"
              input={{ min: 1, max: 10_000 }}
              value={String(spec.limit ?? "")}
              onChange={(limit) => onChange({ limit: limit ? Number(limit) : null })}
            />
          </div>
        </Group>
      )}
      <Appearance spec={spec} onChange={onChange} />
    </>
  );
}

function MeasureFields({
  measure,
  columns,
  onChange,
}: {
  measure: Measure;
  columns: Column[];
  onChange(measure: Measure): void;
}) {
  const t = useT();
  const fitting = (column: Column | undefined): Aggregate | null => {
    if (!column) return "COUNT";
    if (column.type === "NUMBER") return measure.column ? measure.aggregate : "SUM";
    return measure.aggregate === null || measure.aggregate === "COUNT" ? measure.aggregate : "COUNT_DISTINCT";
  };
  return (
    <>
      <SelectField
        label={t.aggregate}
        hideLabel
        options={[...entriesOf(t.aggregates), ["", t.eachValue]]}
        value={measure.aggregate ?? ""}
        onChange={(aggregate) => onChange({ ...measure, aggregate: aggregate || null })}
      />
      <ColumnSelect
        label={t.column}
        hideLabel
        columns={columns}
        none={t.rows}
        value={measure.column}
        onChange={(column) =>
          onChange({ ...measure, column: column?.name ?? null, formula: null, aggregate: fitting(column) })
        }
      />
    </>
  );
}

function Appearance({ spec, onChange }: Omit<Props, "columns">) {
  const t = useT();
  const { colors } = spec;
  const next = STARTING_COLORS.find((color) => !colors.includes(color)) ?? "#8792a5";
  return (
    <Group title={t.appearance}>
      {uses(spec.type, "stacking") && (
        <SelectField
          label={t.stacking}
          options={[["", t.automatic], ...entriesOf(t.stackings)]}
          value={spec.stacking ?? ""}
          onChange={(stacking) => onChange({ stacking: stacking || null })}
        />
      )}
      {(["xLabel", "yLabel"] as const).map((name) => (
        <Field
          key={name}
          label={t[name]}
          maxLength={200}
          input={{ placeholder: t.automatic }}
          value={spec[name] ?? ""}
          onChange={(text) => onChange({ [name]: text || null })}
        />
      ))}
      <div role="group" aria-label={t.colors} className="flex flex-wrap items-center gap-1">
        <span className="label mr-auto">{t.colors}</span>
        {colors.map((color, index) => (
          <input
            key={index}
            type="color"
            aria-label={t.color(index + 1)}
            value={color}
            onChange={(event) => onChange({ colors: colors.with(index, event.target.value) })}
            className="size-8 cursor-pointer rounded-field border border-field-border p-1"
          />
        ))}
        {colors.length > 0 && (
          <IconButton
            icon={Minus}
            label={t.removeColor}
            onPress={() => onChange({ colors: colors.slice(0, -1) })}
          />
        )}
        <IconButton
          icon={Plus}
          label={t.addColor}
          className="-mr-1.5"
          onPress={() => onChange({ colors: [...colors, next] })}
        />
      </div>
      <Toggle
        label={t.showValues}
        isSelected={spec.showValues}
        onChange={(showValues) => onChange({ showValues })}
      />
    </Group>
  );
}
