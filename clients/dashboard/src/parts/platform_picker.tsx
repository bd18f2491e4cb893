import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { byName } from "../format";

interface PickerProps {
  /** Undefined while they are on their way. */
  offered: string[] | undefined;
  /** Empty for all. */
  chosen: string[];
  onChange: (chosen: string[]) => void;
  onOpen?: () => void;
}

function Choices({ offered = [], chosen, onChange }: PickerProps): VNode {
  const [filter, setFilter] = useState("");
  const names = [...new Set([...offered, ...chosen])].sort(byName);
  const toggle = (name: string): void =>
    onChange(names.filter((other) => chosen.includes(other) !== (other === name)));
  return (
    <div class="menu">
      {names.length > 10 && (
        <input
          type="search"
          aria-label="Find a platform"
          placeholder="Find a platform"
          onInput={(event) => setFilter(event.currentTarget.value.toLowerCase())}
        />
      )}
      <label>
        <input type="checkbox" checked={chosen.length === 0} onChange={() => onChange([])} />
        All platforms
      </label>
      {names
        .filter((name) => name.toLowerCase().includes(filter))
        .map((name) => (
          <label key={name}>
            <input type="checkbox" checked={chosen.includes(name)} onChange={() => toggle(name)} />
            {name}
          </label>
        ))}
    </div>
  );
}

function summaryOf(chosen: string[]): ComponentChildren {
  return chosen.length > 1 ? `${chosen.length} chosen` : (chosen[0] ?? "All");
}

export function PlatformPicker(props: PickerProps): VNode {
  const picker = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    const closeIfOutside = ({ target }: Event): void => {
      if (picker.current?.contains(target as Node) === false) picker.current.open = false;
    };
    const events = ["pointerdown", "focusin"];
    for (const name of events) addEventListener(name, closeIfOutside);
    return () => events.forEach((name) => removeEventListener(name, closeIfOutside));
  }, []);
  const closeOnEscape = (event: KeyboardEvent): void => {
    if (event.key === "Escape" && picker.current?.open) {
      picker.current.open = false;
      picker.current.querySelector("summary")?.focus();
    }
  };
  return (
    <div class="field">
      <span aria-hidden="true">Platforms</span>
      <details class="picker" ref={picker} onToggle={props.onOpen} onKeyDown={closeOnEscape}>
        <summary>
          <span class="unseen">Platforms: </span>
          {summaryOf(props.chosen)}
        </summary>
        <Choices {...props} />
      </details>
    </div>
  );
}
