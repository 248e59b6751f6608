import { ChartColumn } from "lucide-react";
import { useRef, useState } from "react";
import { ChartView } from "@/chart/ChartView";
import type { ChatPreviewFragment } from "@/gql/graphql";
import { useT } from "../../messages";
import { useNearView } from "../../useNearView";
import { Badge, Card } from "./Card";
import { Derivation } from "./Derivation";

/** Drawn only once it is scrolled to, as a long thread can hold hundreds. */
export function Preview({ preview }: { preview: ChatPreviewFragment }) {
  const element = useRef<HTMLDivElement>(null);
  const [seen, setSeen] = useState(false);
  useNearView(element, () => setSeen(true));
  return (
    <>
      <div ref={element} className="h-60">
        {seen && <ChartView chart={preview} className="h-full" untitled />}
      </div>
      <Derivation derivation={preview.derivation} />
    </>
  );
}

export function PreviewCard({ preview }: { preview: ChatPreviewFragment }) {
  return (
    <Card icon={ChartColumn} title={preview.name} aside={<Badge>{useT().preview}</Badge>}>
      <Preview preview={preview} />
    </Card>
  );
}
