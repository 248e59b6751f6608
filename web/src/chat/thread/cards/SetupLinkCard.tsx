import { buttonVariants } from "@heroui/react";
import { Database } from "lucide-react";
import { Link } from "wouter";
import { useT as useConnectionT } from "@/connections/messages";
import { useT } from "../../messages";
import { useChat } from "../../state/chat";
import { useThreadScope } from "../scope";
import { Buttons, Card } from "./Card";

/** The operator sets the address: a page of this client, or of the application around it. */
export function SetupLinkCard({ url }: { url: string }) {
  const t = useT();
  const { database } = useConnectionT();
  const chat = useChat();
  const { readOnly } = useThreadScope();
  const link = { href: url, className: buttonVariants({ size: "sm" }), onClick: () => chat.closeDialog() };
  return (
    <Card icon={Database} title={database}>
      {!readOnly && (
        <>
          <p className="text-muted">{t.connectHint}</p>
          <Buttons>
            {/^\/(?!\/)/.test(url) ? <Link {...link}>{t.connect}</Link> : <a {...link}>{t.connect}</a>}
          </Buttons>
        </>
      )}
    </Card>
  );
}
