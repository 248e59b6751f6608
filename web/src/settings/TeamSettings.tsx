import { Button, toast } from "@heroui/react";
import { useState } from "react";
import { useLocation } from "wouter";
import { graphql, mutate } from "@/api";
import { paths } from "@/app/paths";
import { TeamHistory } from "@/history/TeamHistory";
import { useLanguage } from "@/i18n";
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

const numbered = (count: number, name: (number: number) => string) =>
  Array.from({ length: count }, (_, index) => [`${index + 1}`, name(index + 1)] as const);

export function TeamSettings() {
  const t = useT();
  const common = useCommon();
  const { viewer, team } = useSession();
  const [, navigate] = useLocation();
  const [leaving, setLeaving] = useState(false);
  const zones = new Set(["UTC", ...[team.timeZone, ...Intl.supportedValuesOf("timeZone")].toSorted()]);
  const language = useLanguage();
  // 2024 began on a Monday.
  const weekdays = numbered(7, (day) => new Date(2024, 0, day).toLocaleString(language, { weekday: "long" }));
  const months = numbered(12, (month) =>
    new Date(2024, month - 1).toLocaleString(language, { month: "long" }),
  );
  const locked = !team.viewerCanAdminister;

  async function save(values: Values) {
    await mutate(UpdateTeam, {
      input: {
        teamId: team.id,
        name: values("name"),
        timeZone: values("timeZone"),
        firstWeekday: Number(values("firstWeekday")),
        firstMonth: Number(values("firstMonth")),
      },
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
        <ActionForm
          key={[team.name, team.timeZone, team.firstWeekday, team.firstMonth].join()}
          action={common.save}
          isDisabled={locked}
          onSubmit={save}
        >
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
            <SelectField
              name="firstWeekday"
              label={t.firstWeekday}
              options={weekdays}
              defaultValue={team.firstWeekday}
              disabled={locked}
            />
            <SelectField
              name="firstMonth"
              label={t.firstMonth}
              options={months}
              defaultValue={team.firstMonth}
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
