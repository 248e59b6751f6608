import { Label, ProgressBar } from "@heroui/react";
import { useT } from "./messages";

/** How much of a file has been sent, from 0 to 1, and after that what the server is doing with it. */
export function FileProgress({ sent, afterwards }: { sent: number; afterwards: string }) {
  const t = useT();
  const isSent = sent >= 1;
  return (
    <ProgressBar value={sent} maxValue={1} isIndeterminate={isSent}>
      <Label>{isSent ? afterwards : t.sending}</Label>
      <ProgressBar.Output />
      <ProgressBar.Track>
        <ProgressBar.Fill />
      </ProgressBar.Track>
    </ProgressBar>
  );
}
