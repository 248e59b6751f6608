import { useEffect, useEffectEvent, useRef, useState } from "react";
import { graphql, hasCode, mutate } from "@/api";
import type { InvoiceDoubt } from "@/gql/graphql";
import { useLanguage } from "@/i18n";
import { toastError } from "@/ui/browser";
import { correctionsOf, type FieldName, type Typed } from "./typed";

const Update = graphql(`
  mutation UpdateInvoiceDraft($input: UpdateInvoiceDraftInput!) {
    updateInvoiceDraft(input: $input) {
      __typename
      ...Failure
      ... on InvoiceDraft {
        doubts
      }
    }
  }
`);

const TYPING_PAUSE = 500;

/** What is typed into a draft. The server gets it after a pause, and at once when the card or the page goes. */
export function useCorrections(draftId: string) {
  const language = useLanguage();
  const [typed, setTyped] = useState<Typed>({});
  const [doubts, setDoubts] = useState<InvoiceDoubt[]>();
  const unsent = useRef<Typed>({});
  const underWay = useRef<Typed>({});
  const queue = useRef(Promise.resolve());

  async function send() {
    const sending = { ...underWay.current, ...unsent.current };
    const fields = correctionsOf(sending, language);
    unsent.current = {};
    if (Object.keys(fields).length === 0) return;
    underWay.current = sending;
    try {
      const draft = await mutate(Update, { input: { draftId, fields } }, { keepalive: true });
      setDoubts(draft.doubts);
    } catch (error) {
      if (hasCode(error, "ALREADY_DECIDED")) return;
      unsent.current = { ...sending, ...unsent.current };
      toastError(error);
    } finally {
      underWay.current = {};
    }
  }

  /** One at a time, so that an older text cannot overwrite a newer. */
  const flush = () => (queue.current = queue.current.then(send));
  const flushLater = useEffectEvent(flush);
  const sendNow = useEffectEvent(send);

  useEffect(() => {
    const timer = setTimeout(() => flushLater(), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [typed]);

  useEffect(() => {
    const leave = () => void sendNow();
    addEventListener("pagehide", leave);
    return () => {
      removeEventListener("pagehide", leave);
      void flushLater();
    };
  }, []);

  return {
    typed,
    /** As of the last correction that the server has, if there is one. */
    doubts,
    fields: correctionsOf(typed, language),
    flush,
    type(name: FieldName, text: string) {
      unsent.current[name] = text;
      setTyped((before) => ({ ...before, [name]: text }));
    },
  };
}
