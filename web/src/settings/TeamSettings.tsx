import { Button, toast } from "@heroui/react";
import { useState } from "react";
import { useLocation } from "wouter";
import { graphql, mutate } from "@/api";
import { paths } from "@/app/paths";
import { TeamHistory } from "@/history/TeamHistory";
import { useSession } from "@/session";
import { refreshAccount } from "@/session/account";
import { RemoveMemberDialog } from "@/ui/DeleteDialog";
import { Field, SelectField } from "@/ui/fields";
import { ActionForm, type Values } from "@/ui/forms";
import { Section } from "@/ui/layout";
import { useCommon } from "@/ui/messages";
import { RemoveMember } from "./Members";
import { useT } from "./messages";
import { Storage } from "./Storage";

const UpdateTeam = graphql(`
  mutation UpdateTeam($input: UpdateTeamInput!) {
    updateTeam(input: $input) {
      __typename
      ...Failure
    }
  }
`);

export function TeamSettings() {
  const t = useT();
  const common = useCommon();
  const { viewer, team } = useSession();
  const [, navigate] = useLocation();
  const [leaving, setLeaving] = useState(false);
  const zones = new Set(["UTC", ...[team.timeZone, ...Intl.supportedValuesOf("timeZone")].toSorted()]);
  const locked = !team.viewerCanAdminister;

  async function save(values: Values) {
    await mutate(UpdateTeam, {
      input: { teamId: team.id, name: values("name"), timeZone: values("timeZone") },
    });
    await refreshAccount();
    toast.success(common.saved);
  }

  async function leave() {
    await mutate(RemoveMember, { input: { teamId: team.id, userId: viewer.id } });
    await refreshAccount();
    navigate(paths.home);
  }

  return (
    <>
      <Section title={t.general} hint={locked ? t.adminsOnly : t.timeZoneHint}>
        <ActionForm key={team.name + team.timeZone} action={common.save} isDisabled={locked} onSubmit={save}>
          <div className="grid gap-4 sm:grid-cols-2">
            <Field
              name="name"
              label={common.name}
              defaultValue={team.name}
              maxLength={255}
              isRequired
              isDisabled={locked}
            />
            <SelectField
              name="timeZone"
              label={t.timeZone}
              options={[...zones].map((zone) => [zone, zone])}
              defaultValue={team.timeZone}
              disabled={locked}
            />
          </div>
        </ActionForm>
      </Section>
      <Storage />
      <TeamHistory />
      <Section title={t.leave} hint={t.leaveHint}>
        <Button variant="danger-soft" onPress={() => setLeaving(true)}>
          {t.leave}
        </Button>
      </Section>
      {leaving && (
        <RemoveMemberDialog
          teamId={team.id}
          userId={viewer.id}
          title={`${t.leave}?`}
          message={t.leaveHint}
          action={t.leave}
          onConfirm={leave}
          onClose={() => setLeaving(false)}
        />
      )}
    </>
  );
}
