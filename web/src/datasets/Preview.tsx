import type { FilePreviewFragment, NoteFragment } from "@/gql/graphql";
import type { FileNoteValues } from "@/notes/fileNotes";
import { NoteList } from "@/notes/NoteList";
import { useT } from "./messages";
import type { Reading } from "./ReadingOptions";
import { TypedTable } from "./TypedTable";

const FRAME = "rounded-field border border-border";

interface Props {
  preview: FilePreviewFragment;
  reading: Reading;
  onChange(reading: Reading): void;
}

/** A file's first and last rows, with its notes and a way to overrule them. */
export function Preview({ preview: { rowCount, table, lastRows, notes }, reading, onChange }: Props) {
  const t = useT();

  function remedy({ code, values }: NoteFragment) {
    const { rows, columns } = values as FileNoteValues;
    const button = (label: string, change: Reading) => (
      <button
        key={label}
        type="button"
        className="mr-2 cursor-pointer rounded-sm py-1 font-medium text-link hover:underline"
        onClick={() => onChange(change)}
      >
        {label}
      </button>
    );
    const forRows = (option: "keepRows" | "skipRows", all: string, one: (row: number) => string) => {
      const adding = (added: number[]) => ({ [option]: [...[reading[option] ?? []].flat(), ...added] });
      return rows.length > 3 ? button(all, adding(rows)) : rows.map((row) => button(one(row), adding([row])));
    };
    if (code === "total_rows" || code === "rows_below") return forRows("keepRows", t.keepAll, t.keepRow);
    if (code === "possible_totals") return forRows("skipRows", t.skipAll, t.skipRow);
    if (code !== "periods_as_columns") return null;
    const unused = (name: string): string =>
      table.columns.some((column) => column.name === name) ? unused(`${name} 2`) : name;
    const unpivot = { columns, namesTo: unused(t.period), valuesTo: unused(t.value) };
    return button(t.unpivot, { unpivot, columnTypes: undefined });
  }

  return (
    <div className="flex flex-col gap-2">
      <p role="status" className="text-muted">
        {t.rowCount(rowCount)} · {t.columnCount(table.columns.length)}
      </p>
      <NoteList notes={notes} action={remedy} />
      <TypedTable table={table} className={`max-h-52 ${FRAME}`} />
      {lastRows.truncated && (
        <>
          <p className="text-muted">{t.lastRows}</p>
          <TypedTable table={lastRows} label={t.lastRows} className={FRAME} />
        </>
      )}
    </div>
  );
}
