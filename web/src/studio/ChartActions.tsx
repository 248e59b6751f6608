import { Button } from "@heroui/react";
import { Download, FileImage, FileSpreadsheet, FolderInput, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { download, graphql, mutate, useQuery } from "@/api";
import { paths } from "@/app/paths";
import type { StudioChartFragment } from "@/gql/graphql";
import { toastError } from "@/ui/browser";
import { ActionMenu } from "@/ui/buttons";
import { DeleteDialog } from "@/ui/DeleteDialog";
import { FormDialog, NameDialog } from "@/ui/dialogs";
import { SelectField } from "@/ui/fields";
import { useCommon } from "@/ui/messages";
import { ErrorNote } from "@/ui/states";
import { useT } from "./messages";
import { type Editor, TeamDatasets } from "./operations";

const DeleteChart = graphql(`
  mutation DeleteChart($id: ID!) {
    deleteChart(id: $id) {
      __typename
      ...Failure
    }
  }
`);

interface Props {
  chart: StudioChartFragment;
  editor: Editor;
}

export function ChartActions({ chart, editor }: Props) {
  const t = useT();
  const common = useCommon();
  const [, navigate] = useLocation();
  const [dialog, setDialog] = useState<"rename" | "move" | "delete">();
  const close = () => setDialog(undefined);
  const saveAs = (format: "CSV" | "XLSX" | "PNG" | "SVG", icon: typeof Download) => ({
    label: format,
    icon,
    onAction: () => download(chart[format]).catch(toastError),
  });
  const drawn = chart.spec.type !== "TABLE" && chart.spec.type !== "PIVOT";

  return (
    <>
      <ActionMenu
        label={t.export}
        trigger={
          <Button size="sm" variant="outline" isDisabled={!chart.data} className="shrink-0">
            <Download />
            <span className="max-md:sr-only">{t.export}</span>
          </Button>
        }
        actions={[
          saveAs("CSV", FileSpreadsheet),
          saveAs("XLSX", FileSpreadsheet),
          drawn && saveAs("PNG", FileImage),
          drawn && saveAs("SVG", FileImage),
        ]}
      />
      <ActionMenu
        label={common.actionsFor(chart.name)}
        actions={[
          chart.viewerCanEdit && { label: common.rename, icon: Pencil, onAction: () => setDialog("rename") },
          chart.viewerCanEdit && { label: t.move, icon: FolderInput, onAction: () => setDialog("move") },
          chart.viewerCanDelete && {
            label: common.delete,
            icon: Trash2,
            danger: true,
            onAction: () => setDialog("delete"),
          },
        ]}
      />
      {dialog === "rename" && (
        <NameDialog
          title={t.renameChart}
          initial={chart.name}
          onSubmit={(name) => editor.update({ name })}
          onClose={close}
        />
      )}
      {dialog === "move" && <MoveDialog chart={chart} editor={editor} onClose={close} />}
      {dialog === "delete" && (
        <DeleteDialog
          id={chart.id}
          title={t.deleteChart}
          message={t.deleteHint(chart.name)}
          onConfirm={() =>
            mutate(DeleteChart, { id: chart.id }).then(() =>
              navigate(paths.dashboard(chart.dashboard.id), { replace: true }),
            )
          }
          onClose={close}
        />
      )}
    </>
  );
}

function MoveDialog({ chart, editor, onClose }: Props & { onClose(): void }) {
  const t = useT();
  const { data, error } = useQuery(TeamDatasets, { teamId: chart.dashboard.teamId });
  const dashboards = data?.node?.__typename === "Team" ? data.node.dashboards : [];
  const others = dashboards.filter(({ id, viewerCanEdit }) => viewerCanEdit && id !== chart.dashboard.id);
  return (
    <FormDialog
      title={t.moveTitle}
      action={t.move}
      isDisabled={others.length === 0}
      onSubmit={(values) => editor.update({ dashboardId: values("dashboard") })}
      onClose={onClose}
    >
      <p className="text-muted">{data && others.length === 0 ? t.moveNowhere : t.moveHint}</p>
      <SelectField name="dashboard" label={t.dashboard} options={others.map(({ id, name }) => [id, name])} />
      <ErrorNote error={error} />
    </FormDialog>
  );
}
