import { graphql, mutate } from "@/api";
import { useAction } from "@/ui/useAction";
import { useChat } from "../../state/chat";
import type { PartOf } from "../../state/documents";
import { useThreadScope } from "../scope";

const Cancel = graphql(`
  mutation ChatCancelRequest($id: ID!) {
    cancelInputRequest(id: $id) {
      __typename
      ...Failure
    }
  }
`);

export type InputRequest = PartOf<"InputRequestPart">["request"];

export const MAX_ANSWER_LENGTH = 4000;

export const TEXT_BOX =
  "field-sizing-content max-h-40 min-h-9 w-full resize-none rounded-field border border-field-border bg-field px-3 py-1.5 text-base leading-6 -outline-offset-1 placeholder:text-muted md:text-sm md:leading-6";

/** Settles a batch of questions or a plan. */
export function useRequest(request: InputRequest) {
  const { drafts } = useChat();
  const { thread, readOnly, focusComposer } = useThreadScope();
  const { busy, error, run } = useAction();
  const respond = (mutation: () => Promise<unknown>) =>
    run(async () => {
      await thread.change(mutation());
      drafts.settle(thread.slot, request.id);
      focusComposer();
    });
  return {
    open: request.status === "OPEN" && !readOnly,
    busy,
    error,
    respond,
    cancel: () => respond(() => mutate(Cancel, { id: request.id })),
  };
}
