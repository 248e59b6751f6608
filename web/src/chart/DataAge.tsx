import { Button } from "@heroui/react";
import { RefreshCw } from "lucide-react";
import { useEffect, useState } from "react";
import { graphql, mutate } from "@/api";
import type { PictureFragment } from "@/gql/graphql";
import { defineMessages } from "@/i18n";
import { useFormat } from "@/i18n/format";
import { messageOf } from "@/ui/browser";
import { useAction } from "@/ui/useAction";

const useT = defineMessages({
  en: {
    read: (when: string) => `Read ${when}`,
    secondsAgo: (seconds: number) => `${seconds} s ago`,
    refresh: "Refresh",
  },
  cs: {
    read: (when) => `Načteno ${when}`,
    secondsAgo: (seconds) => `před ${seconds} s`,
    refresh: "Obnovit",
  },
});

const RefreshChart = graphql(`
  mutation RefreshChart($id: ID!) {
    refreshChart(id: $id) {
      __typename
      ...Failure
    }
  }
`);

interface Props {
  chartId: string;
  data: PictureFragment["data"];
  reload(): Promise<unknown>;
  className: string;
}

/** For a chart of a connected database: how old its numbers are, and a way to read them anew. */
export function DataAge({ chartId, data, reload, className }: Props) {
  const t = useT();
  const { busy, error, run } = useAction();
  if (!data?.maxAgeSeconds || !data.computedAt) return null;
  return (
    <div className={`flex items-center justify-end gap-1 text-xs text-muted ${className}`}>
      {error ? <span role="alert">{messageOf(error)}</span> : <Age moment={data.computedAt} />}
      <Button
        size="sm"
        variant="ghost"
        className="shrink-0 text-xs"
        isPending={busy}
        onPress={() => run(() => mutate(RefreshChart, { id: chartId }).then(reload))}
      >
        <RefreshCw className={busy ? "animate-spin" : ""} />
        {t.refresh}
      </Button>
    </div>
  );
}

function Age({ moment }: { moment: string }) {
  const t = useT();
  const format = useFormat();
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 5000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.round((now - Date.parse(moment)) / 1000));
  return (
    <time dateTime={moment} title={format.dateTime(moment)}>
      {t.read(seconds < 60 ? t.secondsAgo(seconds) : format.ago(moment))}
    </time>
  );
}
