import { Button } from "@heroui/react";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Rows, Section } from "@/ui/layout";

interface Props {
  title: string;
  hint: string;
  addLabel: string;
  canEdit: boolean;
  onAdd(): void;
  children: ReactNode[];
}

/** Left out if it is empty and the viewer cannot add to it. */
export function ListSection({ title, hint, addLabel, canEdit, onAdd, children }: Props) {
  if (!canEdit && children.length === 0) return null;
  return (
    <Section
      title={title}
      hint={hint}
      flush
      action={
        canEdit && (
          <Button size="sm" variant="outline" onPress={onAdd}>
            <Plus />
            {addLabel}
          </Button>
        )
      }
    >
      {children.length > 0 && <Rows>{children}</Rows>}
    </Section>
  );
}
