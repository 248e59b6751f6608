import { WandSparkles } from "lucide-react";
import { useT } from "../../messages";
import type { PartOf } from "../../state/documents";
import { Badge, Card, Changes } from "./Card";
import { Undo } from "./Undo";

export function ChartChangeCard({
  change,
  messageId,
}: {
  change: PartOf<"ChartChangePart">;
  messageId: string;
}) {
  const t = useT();
  const { chartId, version, standing } = change;
  return (
    <Card
      icon={WandSparkles}
      title={t.chartUpdated}
      aside={<Badge>{standing === "UNDONE" ? t.undone : t.version(version)}</Badge>}
    >
      <Changes changes={change.changes} />
      {standing && <Undo messageId={messageId} chartId={chartId} version={version} standing={standing} />}
    </Card>
  );
}
