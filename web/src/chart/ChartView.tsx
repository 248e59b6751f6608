import { CircleAlert, SearchX } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { TableFragment } from "@/gql/graphql";
import { useLanguage } from "@/i18n";
import { NoteList } from "@/notes/NoteList";
import { useTheme } from "@/theme";
import { messageOf } from "@/ui/browser";
import { useCommon } from "@/ui/messages";
import { Empty } from "@/ui/states";
import { DataTable } from "./DataTable";

interface Props {
  /** A Chart or a ChartPreview. */
  chart: {
    name: string;
    vegaLite: unknown;
    data: TableFragment | null;
    dataFailure?: { message: string } | null;
  };
  /** Must give it a height. */
  className: string;
  /** Where the name already stands above it. */
  untitled?: boolean;
}

/** The server's notes, such as that rows were left out, are the subtitle, and must stay. */
function withoutName(spec: { title?: { subtitle?: string[] } }) {
  const notes = spec.title?.subtitle;
  return { ...spec, title: notes && { text: notes, anchor: "start", fontSize: 11, fontWeight: 400 } };
}

/** The table's notes are listed below the drawing, in the reader's language. */
function withoutNotes(spec: { title?: { subtitle?: string[] } }, notes: TableFragment["notes"]) {
  const rest = spec.title?.subtitle?.filter((line) => !notes.some(({ message }) => message === line));
  return { ...spec, title: spec.title && { ...spec.title, subtitle: rest?.length ? rest : undefined } };
}

export function ChartView({ chart, className, untitled }: Props) {
  const notes = chart.data?.notes ?? [];
  const vegaLite = chart.vegaLite && withoutNotes(chart.vegaLite, notes);
  return (
    <div className={`flex min-w-0 flex-col ${className}`}>
      <Picture chart={{ ...chart, vegaLite }} className="min-h-0 flex-1" untitled={untitled} />
      <NoteList notes={notes} className="mt-2 shrink-0" />
    </div>
  );
}

function Picture({ chart, className, untitled }: Props) {
  const t = useCommon();
  // As text, so that reading the same chart again draws nothing.
  const spec = chart.vegaLite
    ? JSON.stringify(untitled ? withoutName(chart.vegaLite) : chart.vegaLite)
    : null;
  return (
    <div className={`relative min-w-0 ${className}`}>
      {!chart.data ? (
        <Empty icon={CircleAlert} title={t.chartFailed} hint={chart.dataFailure?.message} />
      ) : !spec ? (
        <DataTable table={chart.data} label={chart.name} className="absolute inset-0" />
      ) : (chart.data.rows as unknown[]).length === 0 ? (
        <Empty icon={SearchX} title={t.noRows} />
      ) : (
        <Drawing spec={spec} name={chart.name} />
      )}
    </div>
  );
}

function Drawing({ spec, name }: { spec: string; name: string }) {
  const t = useCommon();
  const language = useLanguage();
  const { dark } = useTheme();
  const element = useRef<HTMLDivElement>(null);
  const [outcome, setOutcome] = useState<{ spec: string; error?: unknown }>();

  useEffect(() => {
    let stop: (() => void) | undefined;
    let wanted = true;
    Promise.all([import("./draw"), document.fonts.ready])
      .then(async ([{ draw }]) => {
        if (!wanted || !element.current) return;
        const drawing = draw(element.current, JSON.parse(spec), language);
        stop = drawing.stop;
        await drawing.drawn;
        if (wanted) setOutcome({ spec });
      })
      .catch((error: unknown) => wanted && setOutcome({ spec, error }));
    return () => {
      wanted = false;
      stop?.();
    };
  }, [spec, language, dark]);

  const error = outcome?.spec === spec && outcome.error;
  return (
    <>
      <figure
        aria-label={name}
        aria-busy={outcome?.spec !== spec}
        className={`absolute inset-0 ${error ? "invisible" : ""}`}
      >
        <div ref={element} className="size-full overflow-hidden" />
      </figure>
      {!!error && <Empty icon={CircleAlert} title={t.chartFailed} hint={messageOf(error)} />}
    </>
  );
}
