import { toast } from "@heroui/react";
import { ThumbsDown, ThumbsUp } from "lucide-react";
import { useState } from "react";
import { graphql, mutate, request, useQuery } from "@/api";
import { useFormat } from "@/i18n/format";
import { useSession } from "@/session";
import { ConfirmDialog } from "@/ui/dialogs";
import { Field } from "@/ui/fields";
import { ActionForm, type Values } from "@/ui/forms";
import { PendingPart, Section } from "@/ui/layout";
import { useCommon } from "@/ui/messages";
import { useT } from "./messages";

const Settings = graphql(`
  query TeamHistory($teamId: ID!) {
    node(id: $teamId) {
      __typename
      ... on Team {
        retentionDays
        feedback {
          up
          down
        }
      }
    }
  }
`);

const Preview = graphql(`
  query RetentionPreview($teamId: ID!, $days: Int!) {
    node(id: $teamId) {
      __typename
      ... on Team {
        retentionPreview(days: $days)
      }
    }
  }
`);

const SetRetention = graphql(`
  mutation SetRetention($input: SetRetentionInput!) {
    setRetention(input: $input) {
      __typename
      ...Failure
    }
  }
`);

const MAX_DAYS = 36_500;

export function TeamHistory() {
  const t = useT();
  const format = useFormat();
  const query = useQuery(Settings, { teamId: useSession().team.id });
  if (query.data?.node?.__typename !== "Team") return <PendingPart query={query} />;
  const { retentionDays, feedback } = query.data.node;
  return (
    <>
      <Retention days={retentionDays} reload={query.reload} />
      {feedback && (
        <Section title={t.feedback} hint={t.feedbackHint}>
          <dl className="grid grid-cols-2 gap-4">
            {(["up", "down"] as const).map((thumb) => (
              <div key={thumb}>
                <dt className="flex items-center gap-1.5 text-sm text-muted">
                  {thumb === "up" ? <ThumbsUp className="size-4" /> : <ThumbsDown className="size-4" />}
                  {t.thumbs[thumb]}
                </dt>
                <dd className="mt-1 text-2xl font-semibold tabular-nums">{format.number(feedback[thumb])}</dd>
              </div>
            ))}
          </dl>
        </Section>
      )}
    </>
  );
}

function Retention({ days, reload }: { days: number | null; reload(): Promise<void> }) {
  const t = useT();
  const common = useCommon();
  const { id: teamId, viewerCanAdminister } = useSession().team;
  const [proposal, setProposal] = useState<{ days: number; count: number }>();

  async function preview(days: number) {
    const { node } = await request(Preview, { teamId, days });
    return { days, count: (node?.__typename === "Team" && node.retentionPreview) || 0 };
  }

  async function apply(days: number | null, confirmedCount = 0) {
    await mutate(SetRetention, { input: { teamId, days, confirmedCount } });
    await reload();
    toast.success(common.saved);
  }

  const submit = async (values: Values) =>
    values("days") ? setProposal(await preview(Number(values("days")))) : apply(null);

  /** The server refuses if more would go by now, so the new count is shown. */
  const confirm = (days: number, count: number) =>
    apply(days, count).catch(async (error) => {
      const now = await preview(days);
      setProposal((open) => open && now);
      throw error;
    });

  return (
    <Section title={t.retention} hint={days === null ? t.keptForever : t.keptFor(days)}>
      {viewerCanAdminister ? (
        <ActionForm action={t.setRetention} onSubmit={submit}>
          <Field
            name="days"
            type="number"
            label={t.days}
            hint={t.daysHint}
            className="max-w-sm"
            input={{ min: 1, max: MAX_DAYS }}
            defaultValue={`${days ?? ""}`}
          />
        </ActionForm>
      ) : (
        <p className="text-sm text-muted">{t.adminsOnly}</p>
      )}
      {proposal && (
        <ConfirmDialog
          title={`${t.setRetention}?`}
          message={`${t.wouldGo(proposal.count)} ${t.keptFor(proposal.days)}`}
          action={t.setRetention}
          onConfirm={() => confirm(proposal.days, proposal.count)}
          onClose={() => setProposal(undefined)}
        />
      )}
    </Section>
  );
}
