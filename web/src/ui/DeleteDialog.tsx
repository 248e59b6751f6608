import { Button, Spinner } from "@heroui/react";
import { graphql, type Query, useQuery } from "@/api";
import type { DeletionEffect, DeletionPreviewFragment } from "@/gql/graphql";
import { useDeletionMessages } from "./deletionMessages";
import { ConfirmDialog, type ConfirmDialogProps } from "./dialogs";
import { useCommon } from "./messages";
import { ErrorNote } from "./states";

graphql(`
  fragment DeletionPreview on DeletionPreview {
    blocked
    dependents {
      kind
      effect
      totalCount
      names
    }
  }
`);

const ThingPreview = graphql(`
  query ThingDeletionPreview($id: ID!) {
    preview: deletionPreview(id: $id) {
      ...DeletionPreview
    }
  }
`);

const MemberPreview = graphql(`
  query MemberRemovalPreview($teamId: ID!, $userId: ID!) {
    preview: memberRemovalPreview(teamId: $teamId, userId: $userId) {
      ...DeletionPreview
    }
  }
`);

/** Confirms the deletion of a dashboard, dataset, connection, chart, invoice or conversation. */
export function DeleteDialog({ id, ...dialog }: ConfirmDialogProps & { id: string }) {
  return <PreviewedDialog query={useQuery(ThingPreview, { id })} {...dialog} />;
}

export function RemoveMemberDialog({
  teamId,
  userId,
  ...dialog
}: ConfirmDialogProps & { teamId: string; userId: string }) {
  return <PreviewedDialog query={useQuery(MemberPreview, { teamId, userId })} {...dialog} />;
}

interface PreviewedProps extends ConfirmDialogProps {
  query: Query<{ preview?: DeletionPreviewFragment | null }>;
}

/** Nothing can be confirmed until the server has said what depends on it. */
function PreviewedDialog({ query, message, onConfirm, ...dialog }: PreviewedProps) {
  const t = useDeletionMessages();
  const common = useCommon();
  const { blocked = false, dependents = [] } = query.data?.preview ?? {};
  const effects = blocked ? (["BLOCKS"] as const) : [...new Set(dependents.map((each) => each.effect))];

  const confirm = () =>
    onConfirm().catch((error: unknown) => {
      void query.reload();
      throw error;
    });

  return (
    <ConfirmDialog
      {...dialog}
      message={blocked ? t.blocked : message}
      isDisabled={!query.data || blocked}
      onConfirm={confirm}
    >
      <div aria-live="polite" className="flex flex-col gap-4 empty:hidden">
        {effects.map((effect) => (
          <Affected key={effect} effect={effect} dependents={dependents} />
        ))}
      </div>
      {!query.data && !query.error && <Spinner size="sm" aria-label={common.loading} />}
      {!query.data && query.error && (
        <>
          <ErrorNote error={query.error} />
          <Button size="sm" variant="outline" onPress={() => void query.reload()}>
            {common.retry}
          </Button>
        </>
      )}
    </ConfirmDialog>
  );
}

interface AffectedProps {
  effect: DeletionEffect;
  dependents: DeletionPreviewFragment["dependents"];
}

function Affected({ effect, dependents }: AffectedProps) {
  const t = useDeletionMessages();
  return (
    <div>
      <p className="font-medium">{t.effects[effect]}</p>
      <ul aria-label={t.effects[effect]} className="mt-1 list-disc space-y-1 pl-5 wrap-anywhere">
        {dependents
          .filter((each) => each.effect === effect)
          .map(({ kind, totalCount, names }) => (
            <li key={kind}>
              {t.kinds[kind](totalCount)}
              {names.length > 0 && (
                <span className="text-muted">
                  : {names.map(t.quoted).join(", ")}
                  {totalCount > names.length && ` ${t.andMore(totalCount - names.length)}`}
                </span>
              )}
            </li>
          ))}
      </ul>
    </div>
  );
}
