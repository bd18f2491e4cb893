import type { VNode } from "preact";
import { useFault } from "../api/use_fault";
import { errorLine } from "../kernel/failures";
import { post, token } from "../api/client";
import { readOnly } from "../api/events";
import type { Sweep, SweepResult } from "../api/types";
import {
  absent,
  countText,
  dateText,
  gainText,
  problemText,
  statusText,
  sum,
  timeText,
} from "../format";
import { Card, Fault } from "../parts/card";
import { Badge, type Column, Table } from "../parts/table";
import { linkTo } from "../address";
import { useStore } from "../store";

export function isOpen({ state }: Sweep): boolean {
  return state === "running" || state === "waiting";
}

function visited({ counts }: SweepResult): number {
  return sum(Object.values(counts));
}

/** Empty unless it ended with nothing to show. */
function failureOf(result: SweepResult, sweep: Sweep): string {
  const { state, error, settings, counts, failures } = result;
  if (state === "failed") return error ?? state;
  // A profile ends well with no settings.
  if (state !== "done" || settings || (counts.ok && sweep.state !== "failed")) return "";
  const [first] = failures;
  return first ? `${statusText(first.status)}: ${errorLine(first.message)}` : "it has no best";
}

function stage({ state, phase, seconds_left: left, error }: SweepResult): string {
  if (state !== "leased") return error ?? state;
  return (phase || "starting") + (left ? `, about ${Math.ceil(left)} s left` : "");
}

/** Of the points or of the time, whichever is to run out first. */
function shareDone(result: SweepResult): number {
  const { state, phase, planned, seconds_spent: spent, seconds_left: left } = result;
  if (state === "done" || (state === "leased" && phase && phase !== "searching")) return 1;
  const ofTime = spent && left !== null ? spent / (spent + left) : 0;
  return Math.max(visited(result) / Math.max(planned, 1), ofTime);
}

function progress(result: SweepResult, sweep: Sweep): VNode {
  const failure = failureOf(result, sweep);
  const label = `Progress on ${result.platform}`;
  return (
    <>
      {failure ? (
        <Badge state="failed" />
      ) : (
        <progress value={shareDone(result)} class={result.state} aria-label={label} />
      )}{" "}
      <span class="note">{failure || stage(result)}</span>
    </>
  );
}

/** Of nodes that a batch system is to start, or that jobs are carried to. */
function nodesRemark({ label, arrived, pending, note, error }: Sweep["node_kinds"][0]): string {
  const state = pending || !arrived ? "are awaited" : "have no work left";
  return `The nodes ${label} ${error ? `failed: ${error}` : state + (note ? `: ${note}` : ".")}`;
}

const columnsOf = (sweep: Sweep): Column<SweepResult>[] => [
  { heading: "Platform", kind: "prose", cell: ({ platform }) => platform },
  { heading: "Problem", kind: "prose", cell: ({ problem }) => problemText(problem) || absent },
  { heading: "Progress", kind: "prose", cell: (result) => progress(result, sweep) },
  { heading: "Points", kind: "number", cell: (result) => countText(visited(result)) },
  { heading: "Failed", kind: "number", cell: (r) => countText(visited(r) - (r.counts.ok ?? 0)) },
  { heading: "Fastest", kind: "number", cell: (r) => timeText(r.time_ns ?? r.fastest_ns) },
  { heading: "Gain", kind: "number", cell: ({ gain }) => gainText(gain) },
];

function SweepEntry({ sweep, onFault }: { sweep: Sweep; onFault: (text: string) => void }): VNode {
  const hasToken = useStore(token) !== "";
  const isLocal = useStore(readOnly);
  const { id, results, cross_applying: crossing, unserved } = sweep;
  const kernel = `${sweep.kernel}@${sweep.version.slice(0, 8)}`;
  const remarks = [
    ...(crossing.length > 0
      ? [`Running the other platforms' bests on ${crossing.join(", ")}.`]
      : []),
    ...(unserved.length > 0 ? [`No agent is connected for ${unserved.join(", ")}.`] : []),
    ...sweep.node_kinds.filter(({ error }) => error ?? isOpen(sweep)).map(nodesRemark),
    ...sweep.warnings,
  ];
  return (
    <article class="sweep" aria-label={`Sweep ${id}`}>
      <header>
        <h3>
          {id}.{" "}
          <a
            href={linkTo("kernel", {
              kernel,
              problem: results[0] && problemText(results[0].problem),
            })}
          >
            {sweep.kernel}
          </a>
        </h3>
        <Badge state={sweep.state} />
        <span class="note">
          {dateText(sweep.submitted_at)}
          {sweep.submitted_by && `, by ${sweep.submitted_by}`}
        </span>
        {isOpen(sweep) && !isLocal && (
          <button
            disabled={!hasToken}
            title={hasToken ? undefined : "Give a token first"}
            onClick={() => void post(`sweeps/${id}/cancel`).then(onFault)}
          >
            Cancel
          </button>
        )}
      </header>
      {results.length > 0 && <Table rows={results} columns={columnsOf(sweep)} />}
      {remarks.map((remark) => (
        <p class="note" key={remark}>
          {remark}
        </p>
      ))}
    </article>
  );
}

export function Sweeps({ sweeps }: { sweeps: Sweep[] }): VNode {
  const [fault, setFault] = useFault(sweeps.map(({ state }) => state).join());
  return (
    <Card
      title="Sweeps"
      note={sweeps.length > 0 ? "The latest ten, and all that are open." : "None yet."}
    >
      <Fault text={fault} />
      {sweeps.length > 0 && (
        <div class="scrolls sweeps">
          {sweeps.map((sweep) => (
            <SweepEntry key={sweep.id} sweep={sweep} onFault={setFault} />
          ))}
        </div>
      )}
    </Card>
  );
}
