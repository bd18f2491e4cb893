import type { VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

export type Choice = string | [value: string, label: string];

interface SelectProps {
  label: string;
  value: string;
  choices: Choice[];
  onChange: (value: string) => void;
}

export function Select({ label, value, choices, onChange }: SelectProps): VNode {
  const id = useId();
  const pairs = choices.map((choice) => (typeof choice === "string" ? [choice, choice] : choice));
  // A URL may hold a value that is not on offer, and the list must not claim another.
  if (!pairs.some(([offered]) => offered === value)) pairs.unshift([value, value]);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {pairs.map(([offered, text]) => (
          <option key={offered} value={offered}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

interface TextFieldProps {
  label: string;
  value: string;
  example: string;
  /** Called on Enter, and on leaving the field. */
  onChange: (value: string) => void;
}

export function TextField({ label, value, example, onChange }: TextFieldProps): VNode {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  // Not at every render, where a live update would put it back in place of what is being typed.
  useLayoutEffect(() => {
    if (input.current) input.current.value = value;
  }, [value]);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        ref={input}
        placeholder={example}
        size={Math.max(example.length, 10)}
        spellcheck={false}
        onChange={(event) => onChange(event.currentTarget.value.trim())}
      />
    </div>
  );
}

export function CopyLine({ text }: { text: string }): VNode {
  const line = useRef<HTMLElement>(null);
  const [outcome, setOutcome] = useState("");
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // Over plain HTTP to another machine, a page may not use the clipboard.
      if (line.current) getSelection()?.selectAllChildren(line.current);
      setOutcome("Press Ctrl-C");
    }
    setTimeout(() => setOutcome(""), 2000);
  };
  return (
    <div class="copy-line">
      <code ref={line}>{text}</code>
      <button class="quiet" aria-live="polite" onClick={() => void copy()}>
        {outcome || "Copy"}
      </button>
    </div>
  );
}
