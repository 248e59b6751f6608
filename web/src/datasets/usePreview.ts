import { useEffect, useState } from "react";
import { graphql, mutate } from "@/api";
import type { ConsequencesFragment, FilePreviewFragment, ReadOption } from "@/gql/graphql";
import { useT } from "./messages";
import type { Reading } from "./ReadingOptions";

// Checked here too: a browser that is still sending sees the server's refusal as a lost connection.
const MAX_BYTES = 200 * 2 ** 20;

graphql(`
  fragment FilePreview on FilePreview {
    rowCount
    sheets
    sheet
    table {
      ...Table
    }
    lastRows {
      ...Table
    }
    notes {
      ...Note
    }
  }
`);

const PreviewFile = graphql(`
  mutation PreviewFile($input: PreviewFileInput!) {
    previewFile(input: $input) {
      __typename
      ...Failure
      ...FilePreview
    }
  }
`);

const PreviewReplacement = graphql(`
  mutation PreviewReplacement($input: PreviewReplacementInput!) {
    previewReplacement(input: $input) {
      __typename
      ...Failure
      ... on ReplacementPreview {
        file {
          ...FilePreview
        }
        ...Consequences
      }
    }
  }
`);

/** A file, and the options that were chosen for it. One that was set back to "detect" is present, but empty. */
export type Source = Reading & { file: File };

const OPTIONS: Record<keyof Reading, ReadOption> = {
  sheet: "SHEET",
  dateOrder: "DATE_ORDER",
  decimalMark: "DECIMAL_MARK",
  encoding: "ENCODING",
  headerRow: "HEADER_ROW",
  columnTypes: "COLUMN_TYPES",
  unpivot: "UNPIVOT",
  keepRows: "KEEP_ROWS",
  skipRows: "SKIP_ROWS",
};

/** Whatever was chosen for this file takes the place of the last file's option, and so do its row numbers. */
export function replacementInput(datasetId: string, source: Source) {
  const chosen = Object.entries(OPTIONS).filter(
    ([name]) => name in { keepRows: [], skipRows: [], ...source },
  );
  return { datasetId, ...source, forget: chosen.map(([, option]) => option) };
}

interface Read {
  preview: FilePreviewFragment;
  consequences?: ConsequencesFragment;
}

export function usePreview(dashboardId: string, datasetId: string | undefined, source: Source | undefined) {
  const [sending, setSending] = useState<{ source: Source; sent: number }>();
  const [last, setLast] = useState<
    Partial<Read> & {
      source: Source;
      /** The latest that could be read. Its sheets and columns stay on offer while an option is refused. */
      read?: FilePreviewFragment;
      error?: unknown;
    }
  >();
  useEffect(() => {
    if (!source) return;
    const controller = new AbortController();
    const options = { signal: controller.signal, onSent: (sent: number) => setSending({ source, sent }) };
    const read = async (): Promise<Read> => {
      if (source.file.size > MAX_BYTES) throw new Error(useT.now().tooLarge);
      if (!datasetId)
        return { preview: await mutate(PreviewFile, { input: { dashboardId, ...source } }, options) };
      const found = await mutate(PreviewReplacement, { input: replacementInput(datasetId, source) }, options);
      return { preview: found.file, consequences: found };
    };
    read().then(
      (found) => controller.signal.aborted || setLast({ source, ...found, read: found.preview }),
      (error: unknown) =>
        controller.signal.aborted ||
        setLast((before) => ({
          source,
          error,
          read: before?.source.file === source.file ? before.read : undefined,
        })),
    );
    return () => controller.abort();
  }, [dashboardId, datasetId, source]);
  const { preview, consequences, error } = (last?.source === source && last) || {};
  const read = last?.source.file === source?.file ? last?.read : undefined;
  const columns = read?.table.columns.map(({ name }) => name) ?? [];
  const sent = sending && sending.source === source ? sending.sent : 0;
  return { preview, consequences, error, sent, sheets: read?.sheets ?? [], columns };
}
