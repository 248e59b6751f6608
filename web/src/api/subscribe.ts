import { createClient } from "graphql-ws/client";
import { type ApiError, errorFrom, networkError, type Operation, serverUrl, apiEvents } from "./client";
import { keepDigits } from "./exactNumbers";

const FORBIDDEN = 4403;

// It connects for the first subscription and closes after the last.
const newSocket = () =>
  createClient({
    url: serverUrl("/graphql").replace(/^http/, "ws"),
    retryAttempts: 0,
    jsonMessageReviver: keepDigits,
  });
let socket = newSocket();

/** A socket keeps the cookie that it opened with, so another account needs another socket. */
export function replaceSocket(): void {
  socket = newSocket();
}

interface Sink<Data> {
  next(data: Data): void;
  error(error: ApiError): void;
  complete(): void;
}

/**
 * Returns the function that stops it. A lost connection is a NETWORK error, and is not retried here: only
 * the caller knows the cursor to go on from.
 */
export function subscribe<Data, Variables extends Record<string, unknown>>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables>,
  sink: Sink<Data>,
): () => void {
  let open = true;
  const end = (notify?: () => void) => {
    if (!open) return;
    open = false;
    stop();
    notify?.();
  };
  const stop = socket.subscribe<Data>(
    { query: operation.toString(), variables },
    {
      next({ data, errors }) {
        const [error] = errors ?? [];
        if (error) end(() => sink.error(errorFrom(error)));
        else if (open && data) sink.next(data);
      },
      error(cause) {
        if (cause instanceof CloseEvent && cause.code === FORBIDDEN) {
          apiEvents.dispatchEvent(new Event("unauthenticated"));
        }
        end(() => sink.error(Array.isArray(cause) ? errorFrom(cause[0]) : networkError()));
      },
      complete: () => end(sink.complete),
    },
  );
  return () => end();
}
