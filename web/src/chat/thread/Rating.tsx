import { MessageSquarePlus, MessageSquareText, ThumbsDown, ThumbsUp } from "lucide-react";
import { useState } from "react";
import { graphql, mutate } from "@/api";
import type { Rating as Thumb } from "@/gql/graphql";
import { toastError } from "@/ui/browser";
import { FormDialog } from "@/ui/dialogs";
import { Field } from "@/ui/fields";
import { useCommon } from "@/ui/messages";
import { useT } from "../messages";
import type { Message } from "../state/documents";
import { MessageButton } from "./MessageButton";
import { useThreadScope } from "./scope";

const Rate = graphql(`
  mutation ChatRate($input: RateMessageInput!) {
    rateMessage(input: $input) {
      __typename
      ...Failure
    }
  }
`);

const MAX_COMMENT_LENGTH = 2000;

export function Rating({ message: { id, rating, ratingComment } }: { message: Message }) {
  const t = useT();
  const common = useCommon();
  const { thread } = useThreadScope();
  const [commenting, setCommenting] = useState(false);

  async function rate(rating: Thumb | null, comment: string | null) {
    await mutate(Rate, { input: { messageId: id, rating, comment } });
    await thread.reread(id);
  }
  const toggle = (thumb: Thumb) =>
    (thumb === rating ? rate(null, null) : rate(thumb, ratingComment)).catch(toastError);

  return (
    <>
      <MessageButton
        icon={ThumbsUp}
        label={t.goodAnswer}
        pressed={rating === "UP"}
        onClick={() => toggle("UP")}
      />
      <MessageButton
        icon={ThumbsDown}
        label={t.badAnswer}
        pressed={rating === "DOWN"}
        onClick={() => toggle("DOWN")}
      />
      {rating && (
        <MessageButton
          icon={ratingComment ? MessageSquareText : MessageSquarePlus}
          label={ratingComment ? t.editComment : t.addComment}
          onClick={() => setCommenting(true)}
        />
      )}
      {commenting && (
        <FormDialog
          title={ratingComment ? t.editComment : t.addComment}
          action={common.save}
          onSubmit={(values) => rate(rating, values("comment").trim() || null)}
          onClose={() => setCommenting(false)}
        >
          <Field
            name="comment"
            label={t.comment}
            hint={t.commentHint}
            defaultValue={ratingComment ?? ""}
            maxLength={MAX_COMMENT_LENGTH}
            autoFocus
          />
        </FormDialog>
      )}
    </>
  );
}
