import type { NoteFragment } from "@/gql/graphql";
import { defineMessages, useLanguage } from "@/i18n";
import { chartNotes } from "./chartNotes";
import { fileNotes } from "./fileNotes";

export const useT = defineMessages({ en: { notes: "Notes" }, cs: { notes: "Poznámky" } });

/** By a note's code, a function of its `values`. Each subject has a file of them. */
type Wordings = Record<string, ((values: never) => string) | undefined>;

const WORDINGS: Record<"en" | "cs", Wordings> = {
  en: { ...fileNotes.en, ...chartNotes.en },
  cs: { ...fileNotes.cs, ...chartNotes.cs },
};

/** A code that this client does not know keeps the server's English. */
export function useNoteText() {
  const wordings = WORDINGS[useLanguage()];
  return ({ code, message, values }: NoteFragment) => {
    try {
      return (Object.hasOwn(wordings, code) && wordings[code]?.(values as never)) || message;
    } catch {
      return message; // an imported history may hold any values
    }
  };
}
