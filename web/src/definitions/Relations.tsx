import { Link2, Trash2 } from "lucide-react";
import { useState } from "react";
import { graphql, mutate } from "@/api";
import { IconButton } from "@/ui/buttons";
import { ConfirmDialog } from "@/ui/dialogs";
import { Row } from "@/ui/layout";
import { ListSection } from "./ListSection";
import { useT } from "./messages";
import type { DefinitionProps } from "./query";
import { RelationDialog, relationText } from "./RelationDialog";

const RemoveDatasetRelation = graphql(`
  mutation RemoveDatasetRelation($input: RemoveDatasetRelationInput!) {
    removeDatasetRelation(input: $input) {
      __typename
      ...Failure
    }
  }
`);

export function Relations({ dataset, reload }: DefinitionProps) {
  const t = useT();
  const [adding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<string>();
  return (
    <>
      <ListSection
        title={t.relations}
        hint={t.relationsHint}
        addLabel={t.addRelation}
        canEdit={dataset.viewerCanEdit}
        onAdd={() => setAdding(true)}
      >
        {dataset.relations.map((relation) => (
          <Row key={relation.name} icon={Link2} title={relation.name} detail={relationText(relation)}>
            {dataset.viewerCanEdit && (
              <IconButton icon={Trash2} label={t.remove} onPress={() => setRemoving(relation.name)} />
            )}
          </Row>
        ))}
      </ListSection>
      {adding && <RelationDialog dataset={dataset} reload={reload} onClose={() => setAdding(false)} />}
      {removing && (
        <ConfirmDialog
          title={t.removeRelation}
          message={t.removeRelationHint(removing)}
          action={t.remove}
          onConfirm={() =>
            mutate(RemoveDatasetRelation, { input: { datasetId: dataset.id, name: removing } }).then(reload)
          }
          onClose={() => setRemoving(undefined)}
        />
      )}
    </>
  );
}
