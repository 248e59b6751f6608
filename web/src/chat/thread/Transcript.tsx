import { ArrowDown } from "lucide-react";
import { Fragment, memo, useEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { IconButton } from "@/ui/buttons";
import { LoadMore } from "../lists/LoadMore";
import { useT } from "../messages";
import { useChat } from "../state/chat";
import type { Message } from "../state/documents";
import { AssistantRow, MessageRow, UserRow, Working } from "./MessageRow";
import { useThreadScope } from "./scope";
import { ReplacedVersions } from "./Versions";

const BLOCK_SIZE = 20;
const FAR_FROM_END = 200;

/**
 * Groups messages by position, so that each stays in its block as others come before and after it.
 *
 * A block never grows at its top. The browser keeps the reader's place by holding still the top of an
 * element in view, which can be a whole block: older messages added inside it would push the rest away.
 */
function useBlocks(messages: Message[]): Message[][] {
  const [starts, setStarts] = useState<ReadonlySet<number>>(new Set());
  const blocks: Message[][] = [];
  let previous: number | undefined;
  for (const message of messages) {
    const { position } = message;
    if (position - 1 !== previous || position % BLOCK_SIZE === 0 || starts.has(position)) blocks.push([]);
    blocks.at(-1)!.push(message);
    previous = position;
  }
  const present = blocks.map((block) => block[0]!.position);
  if (present.some((position) => !starts.has(position))) setStarts(new Set(present));
  return blocks;
}

/** The messages that a jump passed over. They load from the side that the reader comes from. */
function Gap() {
  const { thread } = useThreadScope();
  const gap = useStore(thread.store, (state) => state.gap);
  const element = useRef<HTMLDivElement>(null);
  function load() {
    const view = element.current!.closest("[role=log]")!.getBoundingClientRect();
    const below = element.current!.getBoundingClientRect().top > view.top + view.height / 2;
    return thread.narrowGap(below ? "start" : "end");
  }
  return (
    <div ref={element} className="[overflow-anchor:none]">
      <LoadMore cursor={`${gap?.after} ${gap?.before}`} label={useT().messagesBetween} load={load} />
    </div>
  );
}

interface BlockProps {
  messages: Message[];
  lastId?: string;
  foundId?: string;
  gapAfter?: number;
}

/** The browser lays out only the blocks near the view, and still finds, selects and reads out the others. */
const Block = memo(
  function Block({ messages, lastId, foundId, gapAfter }: BlockProps) {
    const alwaysLaidOut =
      lastId || messages.some(({ id, position }) => id === foundId || position === gapAfter);
    return (
      <div
        className={`px-4 [contain-intrinsic-size:auto_1600px] @xl:px-6 ${alwaysLaidOut ? "" : "[content-visibility:auto]"}`}
      >
        {messages.map((message) => (
          <Fragment key={message.id}>
            <div
              {...(message.id === foundId && { "data-found": "", tabIndex: -1 })}
              className="outline-none data-found:-mx-2 data-found:scroll-mt-16 data-found:rounded-3xl data-found:px-2 data-found:ring-2 data-found:ring-amber-400/70"
            >
              {message.role === "ASSISTANT" && <ReplacedVersions message={message} />}
              <MessageRow message={message} isLast={message.id === lastId} />
              {message.role === "USER" && <ReplacedVersions message={message} />}
            </div>
            {message.position === gapAfter && <Gap />}
          </Fragment>
        ))}
      </div>
    );
  },
  (before, after) =>
    before.lastId === after.lastId &&
    before.foundId === after.foundId &&
    before.gapAfter === after.gapAfter &&
    before.messages.length === after.messages.length &&
    before.messages.every((message, index) => message === after.messages[index]),
);

export function Transcript() {
  const t = useT();
  const { thread } = useThreadScope();
  const { messages, olderCursor, gap, found } = useStore(thread.store);
  const sending = useStore(useChat().outbox.store, (slots) => slots[thread.slot]?.sending);
  const scroller = useRef<HTMLDivElement>(null);
  const end = useRef<HTMLParagraphElement>(null);
  const [away, setAway] = useState(false);
  const toEnd = () => scroller.current?.scrollTo({ top: 0 });
  useEffect(() => void (sending && toEnd()), [sending]);
  useEffect(() => {
    const message = found && scroller.current?.querySelector<HTMLElement>("[data-found]");
    message?.scrollIntoView({ block: "start" });
    message?.focus({ preventScroll: true });
  }, [found]);

  // A read can bring the saved message before the send has answered.
  const unsaved =
    sending && !messages.some(({ role, position }) => role === "USER" && position > sending.after) && sending;
  const last = messages.at(-1);
  const blocks = useBlocks(messages);

  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <button
        onClick={() => end.current?.focus()}
        className="absolute top-2 left-2 z-10 rounded-2xl bg-accent px-3 py-1.5 text-sm text-accent-foreground not-focus:sr-only"
      >
        {t.skipMessages}
      </button>
      {/* Reversed, it scrolls from its end: it follows a growing reply, and older messages move nothing. */}
      <div
        ref={scroller}
        role="log"
        aria-label={t.messages}
        aria-live="off"
        tabIndex={0}
        onScroll={(event) => setAway(event.currentTarget.scrollTop < -FAR_FROM_END)}
        className="relative flex min-h-0 flex-1 flex-col-reverse overflow-y-auto -outline-offset-2"
      >
        <div className="mx-auto w-full max-w-3xl shrink-0 grow py-3 text-sm leading-6 @xl:py-5 @xl:text-[0.9375rem]">
          {olderCursor && (
            <LoadMore cursor={olderCursor} label={t.olderMessages} load={() => thread.loadOlder()} />
          )}
          {blocks.map((block, index) => (
            <Block
              key={block[0]!.position}
              messages={block}
              lastId={index === blocks.length - 1 ? last?.id : undefined}
              foundId={found?.id}
              gapAfter={gap?.position}
            />
          ))}
          {unsaved && (
            <div className="px-4 @xl:px-6">
              <UserRow
                text={[unsaved.text, unsaved.files.map(({ name }) => name).join(", ")].join("\n\n").trim()}
              />
              <AssistantRow>
                <Working label={unsaved.files.length ? t.readingFiles : undefined} />
              </AssistantRow>
            </div>
          )}
        </div>
      </div>
      <p ref={end} tabIndex={-1} aria-live="polite" className="sr-only">
        {last?.turnStatus && `${t.assistant}: ${t.progress[last.turnStatus]}`}
      </p>
      {away && (
        <IconButton
          icon={ArrowDown}
          label={t.toLatest}
          variant="outline"
          onPress={toEnd}
          className="absolute bottom-3 left-1/2 -ml-4 rounded-full shadow-md"
        />
      )}
    </div>
  );
}
