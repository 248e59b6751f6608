import { createContext, use } from "react";
import type { Conversation, ConversationInFull } from "../state/documents";
import type { Thread } from "../state/thread";

/** What the cards of a transcript need to know. It changes rarely, so that a stream redraws one message only. */
export interface ThreadScope {
  thread: Thread;
  /** No control may change anything. */
  readOnly: boolean;
  /** The chart is beside the transcript, so previews are left out. */
  inStudio: boolean;
  /** No control may switch to another conversation, as in the studio during a reply. */
  staysOpen: boolean;
  replacedVersions: ConversationInFull["replacedVersions"];
  /** Shows a fork that was just made, where that is not its usual destination. */
  onForked?(fork: Conversation): unknown;
  /** For a control that goes away when it is used. */
  focusComposer(): void;
}

export const ThreadContext = createContext<ThreadScope | null>(null);

export const useThreadScope = () => use(ThreadContext)!;
