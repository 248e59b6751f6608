import { DataTable } from "@/chart/DataTable";
import type { TableFragment } from "@/gql/graphql";
import { useT } from "./messages";

interface Props {
  table: TableFragment;
  label?: string;
  className?: string;
}

/** Some rows, with what each column was read as. */
export function TypedTable({ table, label, className }: Props) {
  const t = useT();
  return (
    <DataTable
      table={{ ...table, truncated: false }}
      label={label ?? t.preview}
      typeNames={t.columnTypes}
      className={className}
    />
  );
}
