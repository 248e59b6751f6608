import { graphql, useQuery } from "@/api";
import { useFormat } from "@/i18n/format";
import { useSession } from "@/session";
import { PendingPart, Section } from "@/ui/layout";
import { useT } from "./messages";

const TeamStorage = graphql(`
  query TeamStorage($teamId: ID!) {
    node(id: $teamId) {
      __typename
      ... on Team {
        storage {
          usedBytes
          limitBytes
        }
      }
    }
  }
`);

export function Storage() {
  const t = useT();
  const format = useFormat();
  const query = useQuery(TeamStorage, { teamId: useSession().team.id });
  if (query.data?.node?.__typename !== "Team") return <PendingPart query={query} />;
  const { usedBytes, limitBytes } = query.data.node.storage;
  const full = usedBytes >= limitBytes;
  return (
    <Section title={t.storage} hint={t.storageHint}>
      <div className="grid gap-2">
        <p className="font-medium tabular-nums">
          {t.storageUse(format.bytes(usedBytes), format.bytes(limitBytes))}
        </p>
        <div aria-hidden className="h-2 overflow-hidden rounded-full bg-default">
          <div
            className={`h-full ${full ? "bg-danger" : "bg-accent"}`}
            style={{ width: `${full ? 100 : (100 * usedBytes) / limitBytes}%` }}
          />
        </div>
        {full && <p className="text-sm">{t.storageFull}</p>}
      </div>
    </Section>
  );
}
