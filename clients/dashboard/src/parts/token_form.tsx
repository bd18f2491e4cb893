import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { locked, token } from "../api/client";

export function TokenForm({ onGiven }: { onGiven?: () => void }): VNode {
  const id = useId();
  const [text, setText] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    // The same token again must count as a new try.
    token.set("");
    token.set(text.trim());
    locked.set(false);
    onGiven?.();
  };
  return (
    <form class="bar" onSubmit={submit}>
      <div class="field">
        <label for={id}>Token</label>
        <input
          id={id}
          type="password"
          autocomplete="off"
          required
          pattern="\s*[!-~]+\s*"
          title="A token is one line, with no spaces"
          size={32}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </div>
      <button class="primary">Use this token</button>
      <p class="note">
        An admin makes one with <code>crosstune token create</code>, and has their own in{" "}
        <code>FILE.token</code>. This tab keeps it until it is closed.
      </p>
    </form>
  );
}
