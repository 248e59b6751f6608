import { useState } from "react";
import { ApiError, graphql, mutate } from "@/api";
import { ConfirmDialog } from "@/ui/dialogs";
import { useT } from "./messages";

const UndoReplacement = graphql(`
  mutation UndoReplacement($input: UndoReplacementInput!) {
    undoReplacement(input: $input) {
      __typename
      ...Failure
    }
  }
`);

const DiscardPreviousFile = graphql(`
  mutation DiscardPreviousFile($input: DiscardPreviousFileInput!) {
    discardPreviousFile(input: $input) {
      __typename
      ...Failure
    }
  }
`);

interface Props {
  datasetId: string;
  /** Of the previous file. */
  rowCount: number;
  onDone(): unknown;
  onClose(): void;
}

/** If charts would break, the first attempt is refused with their names, and a second goes ahead. */
export function UndoDialog({ datasetId, rowCount, onDone, onClose }: Props) {
  const t = useT();
  const [isWarned, setWarned] = useState(false);
  async function undo() {
    try {
      await mutate(UndoReplacement, { input: { datasetId, allowBrokenCharts: isWarned } });
    } catch (error) {
      if (error instanceof ApiError && error.field === "allowBrokenCharts") setWarned(true);
      throw error;
    }
    await onDone();
  }
  return (
    <ConfirmDialog
      title={t.undo}
      message={t.undoHint(t.rowCount(rowCount))}
      action={isWarned ? t.undoAnyway : t.undo}
      onConfirm={undo}
      onClose={onClose}
    />
  );
}

export function DiscardDialog({ datasetId, rowCount, onDone, onClose }: Props) {
  const t = useT();
  return (
    <ConfirmDialog
      title={t.discard}
      message={t.discardHint(t.rowCount(rowCount))}
      onConfirm={() => mutate(DiscardPreviousFile, { input: { datasetId } }).then(onDone)}
      onClose={onClose}
    />
  );
}
