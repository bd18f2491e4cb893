import { type ComponentChildren, type VNode, createContext } from "preact";
import { useContext, useId } from "preact/hooks";
import { Refusal, noAnswer } from "../api/client";
import { useFault } from "../api/use_fault";
import type { Report } from "../api/use_report";
import { type CsvRow, saveCsv } from "../download";

/** What the view is about, for the titles and names of the files that its cards save. */
export const Subject = createContext("");

export interface CardProps {
  title: string;
  /** How to read what the card shows. */
  note?: ComponentChildren;
  /** Shown beside the title. */
  controls?: ComponentChildren;
  csv?: () => CsvRow[];
  /** It is given the title with the subject. */
  onSaveSvg?: (title: string) => void | Promise<void>;
  /** Of a card that shows only a page. */
  onSaveAll?: (title: string) => Promise<void>;
  class?: string;
  children?: ComponentChildren;
}

export function Card(props: CardProps): VNode {
  const { title, note, controls, csv, onSaveSvg } = props;
  const id = useId();
  const subject = useContext(Subject);
  const [fault, setFault] = useFault(subject);
  const attempt = async (save: NonNullable<typeof onSaveSvg>): Promise<void> => {
    try {
      await save(subject ? `${title}: ${subject}` : title);
      setFault("");
    } catch (error) {
      setFault(error instanceof Refusal ? error.message : noAnswer);
    }
  };
  const download = (format: string, save: NonNullable<typeof onSaveSvg>): VNode => (
    <button
      class="quiet"
      aria-label={`${format}: download ${title}`}
      onClick={() => void attempt(save)}
    >
      {format}
    </button>
  );
  return (
    <section class={`card ${props.class ?? ""}`} aria-labelledby={id}>
      <header>
        <h2 id={id} tabIndex={-1}>
          {title}
        </h2>
        <div class="controls">
          {controls}
          {onSaveSvg && download("SVG", onSaveSvg)}
          {csv && download("CSV", (name) => saveCsv(name, csv()))}
          {props.onSaveAll && download("All as CSV", props.onSaveAll)}
        </div>
      </header>
      {note && <p class="note">{note}</p>}
      <Fault text={fault} />
      {props.children}
    </section>
  );
}

interface LoadedProps<T> {
  report: Report<T>;
  children: (data: T) => ComponentChildren;
}

export function Loaded<T>({ report, children }: LoadedProps<T>): VNode {
  if (report.data !== undefined) {
    return (
      <div class="loaded" aria-busy={report.isOld ? "true" : undefined}>
        {children(report.data)}
      </div>
    );
  }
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
