import { lazy, Suspense, useState } from "react";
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
import { Disclosure } from "./controls";
import { useFormulaError } from "./formulaError";
import { useT } from "./messages";
import { TeamDatasets } from "./operations";
import { edited, type Spec } from "./spec";
import { firstSpec, useTypeChange } from "./startingSpecs";
import { TypePicker } from "./TypePicker";

const Settings = lazy(() => import("./SpecFields").then((module) => ({ default: module.Settings })));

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
  const [edits, setEdits] = useState<Spec>();
  const formula = useFormulaError();
  const { data, error } = useQuery(TeamDatasets, { teamId: useSession().team.id });
  const dashboards = data?.node?.__typename === "Team" ? data.node.dashboards : [];
  const datasets = [
    ...(dashboards.find(({ id }) => id === dashboardId)?.datasets ?? []),
    ...dashboards
      .filter(({ id, viewerCanEdit }) => id !== dashboardId && viewerCanEdit)
      .flatMap((other) => other.datasets.map((each) => ({ ...each, name: `${other.name} / ${each.name}` }))),
  ];
  const dataset = datasets.find(({ id }) => id === chosen) ?? datasets[0];
  const spec = dataset && (edits ?? firstSpec(type, dataset));
  const changeType = useTypeChange();

  async function create(values: Values) {
    if (!dataset || !spec) return;
    const chart = await formula.send(edited(spec, spec), (sent) =>
      mutate(CreateChart, {
        input: { dashboardId, datasetId: dataset.id, name: values("name"), spec: sent },
      }),
    );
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
          onChange={(id) => {
            setChosen(id);
            setEdits(undefined);
          }}
        />
      )}
      <TypePicker
        value={type}
        onChange={(picked) => {
          setType(picked);
          if (dataset && edits) setEdits({ ...edits, ...changeType(edits, picked, dataset.columns) });
        }}
      />
      {dataset && spec && (
        <Disclosure title={t.customize}>
          <div className="mt-2 [&_.p-4]:px-0">
            <Suspense>
              <Settings
                spec={spec}
                columns={dataset.columns}
                formulaError={formula.error}
                onChange={(changes) => setEdits({ ...spec, ...changes })}
              />
            </Suspense>
          </div>
        </Disclosure>
      )}
      <ErrorNote error={error} />
    </FormDialog>
  );
}
