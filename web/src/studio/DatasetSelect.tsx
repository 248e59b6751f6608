import { SelectField } from "@/ui/fields";
import { ErrorNote } from "@/ui/states";
import { useDatasets } from "./datasets";
import { useT } from "./messages";
import type { Column } from "./spec";

export interface ChosenDataset {
  id: string;
  name: string;
  columns: Column[];
}

interface Props {
  dashboardId: string;
  value: ChosenDataset;
  onChange(dataset: ChosenDataset): void;
}

export function DatasetSelect({ dashboardId, value, onChange }: Props) {
  const t = useT();
  const { datasets, error } = useDatasets(dashboardId);
  const offered = datasets.some(({ id }) => id === value.id) ? datasets : [value, ...datasets];
  return (
    <div className="flex flex-col gap-2 px-4 pb-4">
      <SelectField
        label={t.dataset}
        options={offered.map(({ id, name }) => [id, name])}
        value={value.id}
        onChange={(chosen) => onChange(offered.find(({ id }) => id === chosen) ?? value)}
      />
      <p className="text-xs text-muted">{t.changeDatasetHint}</p>
      <ErrorNote error={error} />
    </div>
  );
}
