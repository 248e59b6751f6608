import { Button } from "@heroui/react";
import { X } from "lucide-react";
import { useState } from "react";
import type { ColumnType } from "@/gql/graphql";
import { entriesOf, SelectField } from "@/ui/fields";
import { useT } from "./messages";
import type { Reading } from "./ReadingOptions";

const HEADER_ROWS_OFFERED = 50;

interface Props {
  reading: Reading;
  onChange(reading: Reading): void;
  /** As the file was last read. */
  columns: string[];
  asked?: string | null;
}

/** Choices that overrule how the file is read. Each can be taken back, even while the file is refused. */
export function Overrules({ reading, onChange, columns, asked }: Props) {
  const t = useT();
  const [picked, setPicked] = useState<string>();
  const column = columns.find((name) => name === picked) ?? columns[0];
  const types = [reading.columnTypes ?? []].flat();
  const without = (name?: string) => types.filter((each) => each.column !== name);
  const [kept, skipped] = [[reading.keepRows ?? []].flat(), [reading.skipRows ?? []].flat()];
  const rows = Array.from({ length: HEADER_ROWS_OFFERED }, (_, index) => `${index + 1}`);

  const chosen: [string, Reading][] = types.map((each) => [
    `${each.column}: ${t.columnTypes[each.type]}`,
    { columnTypes: without(each.column) },
  ]);
  if (kept.length) chosen.push([t.kept(t.rowCount(kept.length)), { keepRows: undefined }]);
  if (skipped.length) chosen.push([t.skipped(t.rowCount(skipped.length)), { skipRows: undefined }]);
  if (reading.unpivot) chosen.push([t.unpivoted, { unpivot: undefined, columnTypes: undefined }]);

  return (
    <div className="flex flex-col gap-2">
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-3">
        <SelectField
          label={t.headerRow}
          className="max-sm:col-span-2"
          options={[["", t.detect], ["0", t.noHeader], ...rows.map((row) => [row, row] as const)]}
          value={`${reading.headerRow ?? ""}`}
          aria-invalid={asked === "headerRow"}
          // Another header gives other names.
          onChange={(row) =>
            onChange({ headerRow: row ? Number(row) : undefined, columnTypes: undefined, unpivot: undefined })
          }
        />
        {column !== undefined && (
          <>
            <SelectField
              label={t.column}
              options={columns.map((name) => [name, name])}
              value={column}
              onChange={setPicked}
            />
            <SelectField<ColumnType | "">
              label={t.readAs}
              options={[["", t.detect], ...entriesOf(t.columnTypes)]}
              value={types.find((each) => each.column === column)?.type ?? ""}
              aria-invalid={asked === "columnTypes"}
              onChange={(type) =>
                onChange({ columnTypes: [...without(column), ...(type ? [{ column, type }] : [])] })
              }
            />
          </>
        )}
      </div>
      {chosen.length > 0 && (
        <div className="flex flex-wrap gap-2">
          {chosen.map(([label, change]) => (
            <Button
              key={label}
              size="sm"
              variant="outline"
              aria-label={t.takeBack(label)}
              onPress={() => onChange(change)}
            >
              <span className="max-w-56 truncate">{label}</span>
              <X />
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}
