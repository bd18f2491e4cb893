import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";
import type { Report } from "../api/use_report";
import { type CsvRow, saveCsv } from "../download";

export interface CardProps {
  title: string;
  /** How to read what the card shows. */
  note?: ComponentChildren;
  /** Shown beside the title. */
  controls?: ComponentChildren;
  csv?: () => CsvRow[];
  onSaveSvg?: () => void;
  class?: string;
  children?: ComponentChildren;
}

export function Card(props: CardProps): VNode {
  const { title, note, controls, csv, onSaveSvg } = props;
  const id = useId();
  const download = (format: string, save: () => void): VNode => (
    <button class="quiet" aria-label={`${format}: download ${title}`} onClick={save}>
      {format}
    </button>
  );
  return (
    <section class={`card ${props.class ?? ""}`} aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        <div class="controls">
          {controls}
          {onSaveSvg && download("SVG", onSaveSvg)}
          {csv && download("CSV", () => saveCsv(title, csv()))}
        </div>
      </header>
      {note && <p class="note">{note}</p>}
      {props.children}
    </section>
  );
}

interface LoadedProps<T> {
  report: Report<T>;
  children: (data: T) => ComponentChildren;
}

export function Loaded<T>({ report, children }: LoadedProps<T>): VNode {
  if (report.data !== undefined) return <>{children(report.data)}</>;
  if (report.error !== undefined) return <Fault text={report.error} />;
  return (
    <p class="loading" aria-busy="true">
      Loading…
    </p>
  );
}

export function Fault({ text }: { text: string }): VNode | null {
  return text ? (
    <p class="fault" role="alert">
      {text}
    </p>
  ) : null;
}

export interface Figure {
  label: string;
  value: string;
  detail?: string;
}

export function Figures({ figures }: { figures: Figure[] }): VNode {
  return (
    <dl class="figures">
      {figures.map(({ label, value, detail }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd class="value">{value}</dd>
          <dd class="note" title={detail}>
            {detail}
          </dd>
        </div>
      ))}
    </dl>
  );
}
