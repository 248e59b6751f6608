import { Maximize2, Sparkles } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { graphql, useLive, useQuery } from "@/api";
import { paths } from "@/app/paths";
import { ChartView } from "@/chart/ChartView";
import { DataAge } from "@/chart/DataAge";
import { useAssistant } from "@/chat";
import type { ChartCardFragment } from "@/gql/graphql";
import { IconButton } from "@/ui/buttons";
import { PendingPart } from "@/ui/layout";
import { useT } from "./messages";

graphql(`
  fragment ChartCard on Chart {
    id
    name
    version
    dashboardId
  }
`);

const ChartPicture = graphql(`
  query ChartPicture($id: ID!) {
    chart(id: $id) {
      ...Picture
    }
  }
`);

/** True from when the element first comes into view, so that a long dashboard reads only what is looked at. */
function useSeen() {
  const ref = useRef<HTMLElement>(null);
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((each) => each.isIntersecting) && setSeen(true),
    );
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return [ref, seen] as const;
}

export function ChartCard({ chart: { id, name, version, dashboardId } }: { chart: ChartCardFragment }) {
  const t = useT();
  const assistant = useAssistant();
  const [, navigate] = useLocation();
  const [ref, seen] = useSeen();
  const studio = paths.studio(dashboardId, id);
  return (
    <article ref={ref} aria-label={name} className="panel">
      <div className="flex items-center gap-1 pt-3 pr-3 pl-5">
        <h2 className="min-w-0 flex-1 font-semibold wrap-anywhere">
          <Link href={studio} className="hover:text-link">
            {name}
          </Link>
        </h2>
        <IconButton
          icon={Sparkles}
          label={t.askChart}
          className="text-muted"
          onPress={() => assistant.start({ context: { kind: "chart", id, name } })}
        />
        <IconButton
          icon={Maximize2}
          label={t.openInStudio}
          className="text-muted"
          onPress={() => navigate(studio)}
        />
      </div>
      <div className="h-80 p-4 pt-2">{seen && <LiveChart key={version} id={id} />}</div>
    </article>
  );
}

/** Each chart has a request of its own, so a slow database holds up no other. */
function LiveChart({ id }: { id: string }) {
  const query = useQuery(ChartPicture, { id });
  useLive(query.reload);
  const chart = !query.error && query.data?.chart;
  if (!chart) return <PendingPart query={query} />;
  return (
    <div className="flex h-full flex-col">
      <ChartView chart={chart} className="min-h-0 flex-1" untitled />
      <DataAge chartId={id} data={chart.data} reload={query.reload} className="-mb-2" />
    </div>
  );
}
