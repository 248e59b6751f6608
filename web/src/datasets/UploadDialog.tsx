import { Button } from "@heroui/react";
import { FileUp } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { ApiError, graphql, mutate } from "@/api";
import { FormDialog } from "@/ui/dialogs";
import { Field } from "@/ui/fields";
import type { Values } from "@/ui/forms";
import { useCommon } from "@/ui/messages";
import { ErrorNote } from "@/ui/states";
import { breaksCharts, Consequences } from "./Consequences";
import { FileProgress } from "./FileProgress";
import { useT } from "./messages";
import { Overrules } from "./Overrules";
import { Preview } from "./Preview";
import { type Reading, ReadingOptions } from "./ReadingOptions";
import { replacementInput, type Source, usePreview } from "./usePreview";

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

interface Props {
  dashboardId: string;
  /** The dataset whose file this replaces, and how its last file was read. */
  datasetId?: string;
  lastReading?: Reading;
  onSaved(datasetId: string): unknown;
  onClose(): void;
}

export function UploadDialog({ dashboardId, datasetId, lastReading, onSaved, onClose }: Props) {
  const t = useT();
  const common = useCommon();
  const [source, setSource] = useState<Source>();
  const { preview, consequences, error, sent, sheets, columns } = usePreview(dashboardId, datasetId, source);
  const change = (reading: Reading) => setSource(source && { ...source, ...reading });
  const asked = error instanceof ApiError ? error.field : null;
  const { keepRows, skipRows, ...kept } = lastReading ?? {};
  const reading = { ...kept, ...source };
  const isKeptRefused =
    datasetId && source && asked && !(asked in source) && (asked in kept || asked === "sheet");
  const allowEmpty = preview?.rowCount === 0;
  const allowBrokenCharts = !!consequences && breaksCharts(consequences);
  const isRisky = !!consequences && (allowEmpty || allowBrokenCharts);

  // Closing the dialog hangs up, which makes the server stop and change nothing.
  const saving = useRef<AbortController>(undefined);
  const [sentToSave, setSentToSave] = useState<number>();
  useEffect(() => () => saving.current?.abort(), []);

  async function save(values: Values) {
    if (!source) return;
    saving.current = new AbortController();
    const options = { signal: saving.current.signal, onSent: setSentToSave };
    setSentToSave(0);
    try {
      const saved = datasetId
        ? await mutate(
            ReplaceDataset,
            { input: { ...replacementInput(datasetId, source), allowEmpty, allowBrokenCharts } },
            options,
          )
        : await mutate(
            UploadDataset,
            { input: { dashboardId, name: values("name") || null, ...source } },
            options,
          );
      await onSaved(saved.id);
    } finally {
      setSentToSave(undefined);
    }
  }

  return (
    <FormDialog
      wide
      title={datasetId ? t.replace : t.upload}
      action={isRisky ? t.replaceAnyway : datasetId ? t.replace : t.addDataset}
      danger={isRisky}
      isDisabled={!preview}
      onSubmit={save}
      onClose={onClose}
    >
      {sentToSave !== undefined && <FileProgress sent={sentToSave} afterwards={t.storing} />}
      <div hidden={sentToSave !== undefined} className="flex flex-col gap-4">
        {datasetId && (
          <p className="text-muted">
            {t.replaceHint} {(keepRows ?? skipRows) && t.rowsNotKept}
          </p>
        )}
        <FilePicker file={source?.file} onPick={(file) => setSource({ file })} />
        {consequences && <Consequences of={consequences} isEmpty={allowEmpty} />}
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
              reading={reading}
              onChange={change}
              sheets={sheets}
              sheet={preview?.sheet}
              asked={asked}
            />
            <Overrules reading={reading} onChange={change} columns={columns} asked={asked} />
            {preview ? (
              <Preview preview={preview} reading={reading} onChange={change} />
            ) : error ? (
              <ErrorNote error={error} />
            ) : (
              <FileProgress sent={sent} afterwards={t.reading} />
            )}
            {isKeptRefused && (
              <Button variant="outline" size="sm" onPress={() => change({ [asked]: undefined })}>
                {asked === "sheet" ? t.otherSheet : t.forgetOption}
              </Button>
            )}
          </>
        )}
      </div>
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
