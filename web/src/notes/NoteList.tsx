import { Info } from "lucide-react";
import type { ReactNode } from "react";
import type { NoteFragment } from "@/gql/graphql";
import { useNoteText, useT } from "./messages";

interface Props {
  notes: readonly NoteFragment[];
  /** Follows a note's text, such as a button that overrules it. */
  action?(note: NoteFragment): ReactNode;
  className?: string;
}

export function NoteList({ notes, action, className = "" }: Props) {
  const t = useT();
  const text = useNoteText();
  if (notes.length === 0) return null;
  return (
    <ul aria-label={t.notes} className={`flex flex-col gap-1 text-xs text-muted ${className}`}>
      {notes.map((note, index) => (
        <li key={index} className="flex gap-1.5">
          <Info aria-hidden className="mt-px size-3.5 shrink-0" />
          <span className="min-w-0 wrap-anywhere">
            {text(note)} {action?.(note)}
          </span>
        </li>
      ))}
    </ul>
  );
}
