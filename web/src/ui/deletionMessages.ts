import { czechPlural, defineMessages, englishPlural } from "@/i18n";

const english = (noun: string) => (count: number) => englishPlural(count, noun);
const czech = (one: string, few: string, many: string) => (count: number) =>
  czechPlural(count, one, few, many);

export const useDeletionMessages = defineMessages({
  en: {
    blocked: "This cannot be done yet.",
    quoted: (name: string) => `“${name}”`,
    andMore: (count: number) => `and ${count.toLocaleString("en")} more`,
    effects: {
      BLOCKS: "These depend on it",
      DELETED: "Also deleted",
      CLOSED: "Closed",
      READ_ONLY: "Left read-only",
      CHANGED: "Their numbers may change",
      KEPT: "Kept in the archive",
    },
    kinds: {
      CHART: english("chart"),
      CHART_VERSION: english("earlier version"),
      DATASET: english("dataset"),
      RELATION: english("relation"),
      CONNECTION: english("connection"),
      INVOICE: english("saved invoice"),
      INVOICE_DRAFT: english("unsaved invoice draft"),
      CONVERSATION: english("conversation"),
      REPLACED_VERSION: english("earlier version"),
      GRANT: english("dashboard grant"),
      INVITATION: english("open invitation"),
      TEAM: (count: number) => `${englishPlural(count, "team")} with no other owner`,
    },
  },
  cs: {
    blocked: "Zatím to nelze provést.",
    quoted: (name) => `„${name}“`,
    andMore: (count) => `a ${czechPlural(count, "další", "další", "dalších")}`,
    effects: {
      BLOCKS: "Brání tomu",
      DELETED: "Smaže se také",
      CLOSED: "Uzavře se",
      READ_ONLY: "Zůstane jen pro čtení",
      CHANGED: "Mohou se změnit čísla",
      KEPT: "Zůstane v archivu",
    },
    kinds: {
      CHART: czech("graf", "grafy", "grafů"),
      CHART_VERSION: czech("starší verze", "starší verze", "starších verzí"),
      DATASET: czech("datová sada", "datové sady", "datových sad"),
      RELATION: czech("vazba", "vazby", "vazeb"),
      CONNECTION: czech("připojení", "připojení", "připojení"),
      INVOICE: czech("uložená faktura", "uložené faktury", "uložených faktur"),
      INVOICE_DRAFT: czech("neuložený návrh faktury", "neuložené návrhy faktur", "neuložených návrhů faktur"),
      CONVERSATION: czech("konverzace", "konverzace", "konverzací"),
      REPLACED_VERSION: czech("starší verze", "starší verze", "starších verzí"),
      GRANT: czech("přístup k nástěnce", "přístupy k nástěnkám", "přístupů k nástěnkám"),
      INVITATION: czech("otevřená pozvánka", "otevřené pozvánky", "otevřených pozvánek"),
      TEAM: (count) => `${czechPlural(count, "tým", "týmy", "týmů")} bez dalšího vlastníka`,
    },
  },
});
