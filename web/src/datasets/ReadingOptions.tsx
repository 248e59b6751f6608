import type { PreviewFileInput } from "@/gql/graphql";
import { entriesOf, SelectField } from "@/ui/fields";
import { useT } from "./messages";

export type Reading = Omit<PreviewFileInput, "file" | "dashboardId">;
type Choice = "sheet" | "dateOrder" | "decimalMark" | "encoding";

// These name one sheet's rows and columns.
const UNSET = { headerRow: null, columnTypes: null, unpivot: null, keepRows: null, skipRows: null };

const ENCODINGS = [
  ...["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"],
  ...[1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258].map((page) => `windows-${page}`),
  ...["iso-8859-1", "iso-8859-2", "iso-8859-15", "koi8-r", "mac-roman", "cp437", "cp850", "cp852", "cp874"],
  ...["gb18030", "big5", "cp932", "euc-jp", "cp949"],
];

interface Props {
  reading: Reading;
  onChange(reading: Reading): void;
  sheets: string[];
  /** The sheet that the server chose. */
  sheet?: string | null;
  /** The option that the server needs before it can read the file. */
  asked?: string | null;
}

export function ReadingOptions({ reading, onChange, sheets, sheet, asked }: Props) {
  const t = useT();
  const detect = ["", t.detect] as const;
  const encodings = new Set(ENCODINGS.concat(reading.encoding ?? [])); // the API takes other names too
  const option = (name: Choice, options: (readonly [string, string])[], chosen?: string | null) => (
    <SelectField
      label={t[name]}
      options={options}
      value={chosen ?? reading[name] ?? ""}
      aria-invalid={asked === name}
      onChange={(value) => onChange({ ...(name === "sheet" && UNSET), [name]: value || undefined })}
    />
  );
  return (
    <div
      role="group"
      aria-label={t.options}
      className="grid grid-cols-2 gap-3 sm:auto-cols-fr sm:grid-flow-col sm:grid-cols-none"
    >
      {sheets.length > 1 &&
        option(
          "sheet",
          sheets.map((name) => [name, name]),
          sheet,
        )}
      {option("dateOrder", [detect, ...entriesOf(t.dateOrders)])}
      {option("decimalMark", [detect, ...entriesOf(t.decimalMarks)])}
      {option("encoding", [detect, ...[...encodings].map((name) => [name, name] as const)])}
    </div>
  );
}
