import { FileUp } from "lucide-react";
import { useEffect, useState } from "react";
import { ApiError, graphql, mutate } from "@/api";
import type { FilePreviewFragment } from "@/gql/graphql";
import { FormDialog } from "@/ui/dialogs";
import { Field } from "@/ui/fields";
import type { Values } from "@/ui/forms";
import { useCommon } from "@/ui/messages";
import { ErrorNote, Loading } from "@/ui/states";
import { useT } from "./messages";
import { Overrules } from "./Overrules";
import { Preview } from "./Preview";
import { type Reading, ReadingOptions } from "./ReadingOptions";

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

const UploadDataset = graphql(`
  mutation UploadDataset($input: UploadDatasetInput!) {
    uploadDataset(input: $input) {
      __typename
      ...Failure
      ... on Dataset {
        id
      }
    }
  }
`);

const ReplaceDataset = graphql(`
  mutation ReplaceDataset($input: ReplaceDatasetInput!) {
    replaceDataset(input: $input) {
      __typename
      ...Failure
      ... on Dataset {
        id
      }
    }
  }
`);

type Source = Reading & { file: File };

function usePreview(dashboardId: string, source: Source | undefined) {
  const [last, setLast] = useState<{
    source: Source;
    /** The latest that could be read. Its sheets and columns stay on offer while an option is refused. */
    read?: FilePreviewFragment;
    preview?: FilePreviewFragment;
    error?: unknown;
  }>();
  useEffect(() => {
    if (!source) return;
    const controller = new AbortController();
    const read = async () => {
      if (source.file.size > MAX_BYTES) throw new Error(useT.now().tooLarge);
      return mutate(PreviewFile, { input: { dashboardId, ...source } }, controller);
    };
    read().then(
      (preview) => controller.signal.aborted || setLast({ source, preview, read: preview }),
      (error: unknown) =>
        controller.signal.aborted ||
        setLast((before) => ({
          source,
          error,
          read: before?.source.file === source.file ? before.read : undefined,
        })),
    );
    return () => controller.abort();
  }, [dashboardId, source]);
  const { preview, error } = (last?.source === source && last) || {};
  const read = last?.source.file === source?.file ? last?.read : undefined;
  const columns = read?.table.columns.map(({ name }) => name) ?? [];
  return { preview, error, sheets: read?.sheets ?? [], columns };
}

interface Props {
  dashboardId: string;
  /** The dataset whose file this replaces. */
  datasetId?: string;
  onSaved(datasetId: string): unknown;
  onClose(): void;
}

export function UploadDialog({ dashboardId, datasetId, onSaved, onClose }: Props) {
  const t = useT();
  const common = useCommon();
  const [source, setSource] = useState<Source>();
  const { preview, error, sheets, columns } = usePreview(dashboardId, source);
  const change = (reading: Reading) => setSource(source && { ...source, ...reading });
  const asked = error instanceof ApiError ? error.field : null;

  async function save(values: Values) {
    if (!source) return;
    const saved = datasetId
      ? await mutate(ReplaceDataset, { input: { datasetId, ...source } })
      : await mutate(UploadDataset, { input: { dashboardId, name: values("name") || null, ...source } });
    await onSaved(saved.id);
  }

  return (
    <FormDialog
      wide
      title={datasetId ? t.replace : t.upload}
      action={datasetId ? t.replace : t.addDataset}
      isDisabled={!preview}
      onSubmit={save}
      onClose={onClose}
    >
      {datasetId && <p className="text-muted">{t.replaceHint}</p>}
      <FilePicker file={source?.file} onPick={(file) => setSource({ file })} />
      {source && (
        <>
          {!datasetId && (
            <Field
              key={source.file.name}
              name="name"
              label={common.name}
              defaultValue={source.file.name.replace(/\.[^.]+$/, "")}
              maxLength={255}
            />
          )}
          <ReadingOptions
            reading={source}
            onChange={change}
            sheets={sheets}
            sheet={preview?.sheet}
            asked={asked}
          />
          <Overrules reading={source} onChange={change} columns={columns} asked={asked} />
          {preview ? (
            <Preview preview={preview} reading={source} onChange={change} />
          ) : error ? (
            <ErrorNote error={error} />
          ) : (
            <div>
              <Loading />
            </div>
          )}
        </>
      )}
    </FormDialog>
  );
}

/** The input covers the box, so that the browser handles dropping too. */
function FilePicker({ file, onPick }: { file?: File; onPick(file: File): void }) {
  const t = useT();
  return (
    <label
      className={`relative flex items-center gap-3 rounded-field border border-dashed border-field-border bg-surface-secondary px-4 outline-focus hover:border-accent has-focus-visible:outline-2 ${file ? "py-2.5" : "flex-col py-12 text-center"}`}
    >
      <FileUp className="size-6 shrink-0 text-accent" />
      <span className="min-w-0 wrap-anywhere">
        <span className="block font-medium">{file?.name ?? t.choose}</span>
        <span className="text-muted">{file ? t.chooseAnother : t.formats}</span>
      </span>
      <input
        type="file"
        className="absolute inset-0 size-full cursor-pointer opacity-0"
        onChange={({ target }) => {
          if (target.files?.[0]) onPick(target.files[0]);
          target.value = ""; // so that the same file, once mended, can be chosen again
        }}
      />
    </label>
  );
}
