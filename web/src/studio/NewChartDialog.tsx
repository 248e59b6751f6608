import { useState } from "react";
import { useLocation } from "wouter";
import { graphql, mutate, useQuery } from "@/api";
import { paths } from "@/app/paths";
import type { ChartType } from "@/gql/graphql";
import { useSession } from "@/session";
import { FormDialog } from "@/ui/dialogs";
import { Field, SelectField } from "@/ui/fields";
import type { Values } from "@/ui/forms";
import { useCommon } from "@/ui/messages";
import { ErrorNote } from "@/ui/states";
import { useT } from "./messages";
import { TeamDatasets } from "./operations";
import { firstSpec } from "./spec";
import { TypePicker } from "./TypePicker";

const CreateChart = graphql(`
  mutation CreateChart($input: CreateChartInput!) {
    createChart(input: $input) {
      __typename
      ...Failure
      ... on Chart {
        id
      }
    }
  }
`);

interface Props {
  dashboardId: string;
  datasetId?: string;
  onClose(): void;
}

export function NewChartDialog({ dashboardId, datasetId, onClose }: Props) {
  const t = useT();
  const common = useCommon();
  const [, navigate] = useLocation();
  const [chosen, setChosen] = useState(datasetId);
  const [type, setType] = useState<ChartType>("BAR");
  const { data, error } = useQuery(TeamDatasets, { teamId: useSession().team.id });
  const dashboards = data?.node?.__typename === "Team" ? data.node.dashboards : [];
  const datasets = [
    ...(dashboards.find(({ id }) => id === dashboardId)?.datasets ?? []),
    ...dashboards
      .filter(({ id, viewerCanEdit }) => id !== dashboardId && viewerCanEdit)
      .flatMap((other) => other.datasets.map((each) => ({ ...each, name: `${other.name} / ${each.name}` }))),
  ];
  const dataset = datasets.find(({ id }) => id === chosen) ?? datasets[0];

  async function create(values: Values) {
    if (!dataset) return;
    const spec = firstSpec(type, dataset);
    const chart = await mutate(CreateChart, {
      input: { dashboardId, datasetId: dataset.id, name: values("name"), spec },
    });
    navigate(paths.studio(dashboardId, chart.id));
  }

  return (
    <FormDialog
      title={t.newChart}
      action={common.create}
      isDisabled={!dataset}
      onSubmit={create}
      onClose={onClose}
    >
      <Field name="name" label={common.name} maxLength={255} isRequired autoFocus />
      {data && !dataset ? (
        <p className="text-muted">{t.noDatasets}</p>
      ) : (
        <SelectField
          label={t.dataset}
          options={datasets.map(({ id, name }) => [id, name])}
          value={dataset?.id ?? ""}
          onChange={setChosen}
        />
      )}
      <TypePicker value={type} onChange={setType} />
      <ErrorNote error={error} />
    </FormDialog>
  );
}
