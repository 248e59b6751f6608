import { Button, buttonVariants } from "@heroui/react";
import { Database, FileSpreadsheet, Plug, Table2, Upload } from "lucide-react";
import { Link } from "wouter";
import { graphql } from "@/api";
import { paths } from "@/app/paths";
import { useT as useDatasetT } from "@/datasets/messages";
import { useDatasetSummary } from "@/datasets/summary";
import type { DashboardDataFragment } from "@/gql/graphql";
import { Row, Rows, Section } from "@/ui/layout";
import { Empty } from "@/ui/states";
import { useT } from "./messages";

graphql(`
  fragment DashboardData on Dashboard {
    id
    viewerCanEdit
    viewerCanAdminister
    datasets {
      id
      name
      ...DatasetSummary
    }
    connections {
      id
      name
      host
      database
    }
  }
`);

export function DataTab({ dashboard, onUpload }: { dashboard: DashboardDataFragment; onUpload(): void }) {
  const t = useT();
  const { upload, formats } = useDatasetT();
  const summary = useDatasetSummary();
  const { id, datasets, connections, viewerCanEdit, viewerCanAdminister } = dashboard;
  return (
    <>
      <Section
        title={t.datasets}
        hint={t.datasetsHint}
        flush
        action={
          viewerCanEdit && (
            <Button variant="outline" onPress={onUpload}>
              <Upload />
              {upload}
            </Button>
          )
        }
      >
        {datasets.length === 0 ? (
          <Empty icon={FileSpreadsheet} title={t.noDatasets} hint={viewerCanEdit ? formats : undefined} />
        ) : (
          <Rows>
            {datasets.map((each) => (
              <Row
                key={each.id}
                icon={each.kind === "FILE" ? FileSpreadsheet : Table2}
                title={each.name}
                detail={summary(each)}
                href={paths.dataset(each.id)}
              />
            ))}
          </Rows>
        )}
      </Section>
      {viewerCanEdit && (
        <Section
          title={t.connections}
          hint={t.connectionsHint}
          flush
          action={
            viewerCanAdminister && (
              <Link
                href={`${paths.newConnection}?dashboardId=${id}`}
                className={buttonVariants({ variant: "outline" })}
              >
                <Plug />
                {t.connect}
              </Link>
            )
          }
        >
          {connections.length === 0 ? (
            <p className="px-5 py-4 text-sm text-muted">{t.noConnections}</p>
          ) : (
            <Rows>
              {connections.map((each) => (
                <Row
                  key={each.id}
                  icon={Database}
                  title={each.name}
                  detail={`${each.host} · ${each.database}`}
                  href={paths.connection(each.id)}
                />
              ))}
            </Rows>
          )}
        </Section>
      )}
    </>
  );
}
