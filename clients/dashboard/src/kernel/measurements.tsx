import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Query, send, target } from "../api/client";
import type { Measurement, MeasurementsReport } from "../api/types";
import { useReport } from "../api/use_report";
import { save } from "../download";
import { absent, countText, own, settingsText, statusText, timeText } from "../format";
import { Card, Fault, Loaded } from "../parts/card";
import { type Choice, Select } from "../parts/fields";
import { Badge, type Column, SettingsList, Table } from "../parts/table";
import { change, useAddress } from "../address";
import { type Selection, queryOf } from "../selection";
import type { FocusProps } from "./bests";
import { errorLine } from "./failures";
import { axesOf } from "./parallel";

const pageSize = 15;

const orders: Choice[] = [
  ["time", "Fastest first"],
  ["newest", "Newest first"],
  ["oldest", "Oldest first"],
];

function columnsOf(
  { measurements }: MeasurementsReport,
  only: string[] | undefined,
): Column<Measurement>[] {
  const counters = [...new Set(measurements.flatMap(({ metrics }) => Object.keys(metrics)))].sort();
  const counter = (name: string): Column<Measurement> => ({
    heading: name,
    kind: "number",
    cell: ({ metrics }) => {
      const value = own(metrics, name);
      return value === undefined ? absent : countText(value);
    },
  });
  const details = ({ settings, message }: Measurement): VNode => (
    <>
      <SettingsList settings={settings} only={only} />
      {message && (
        <details class="failure">
          <summary>
            <code>{errorLine(message)}</code>
          </summary>
          <pre tabIndex={0}>{message}</pre>
        </details>
      )}
    </>
  );
  return [
    { heading: "Number", cell: ({ id }) => id },
    {
      heading: "Status",
      cell: ({ status, outdated }) => (
        <>
          <Badge state={status} />
          {outdated && <span class="note"> outdated</span>}
        </>
      ),
    },
    { heading: "Time", kind: "number", cell: ({ time_ns }) => timeText(time_ns) },
    { heading: "Samples", kind: "number", cell: ({ samples_ns }) => samples_ns.length },
    ...counters.map(counter),
    { heading: only ? "Settings, where they differ" : "Settings", kind: "prose", cell: details },
  ];
}

/** Not a link, which could not carry the token. */
async function saveAll(query: Query): Promise<void> {
  const response = await send(target("export", { ...query, format: "csv" }));
  save("measurements", "csv", "text/csv", await response.text());
}

interface MeasurementsProps extends FocusProps {
  selection: Selection;
  parameters: string[];
}

export function Measurements({ selection, focus, parameters }: MeasurementsProps): VNode {
  const { options } = useAddress();
  const status = options.get("status") ?? "";
  const order = options.get("order") ?? "time";
  const varied = axesOf(parameters, focus.sample).map(({ name }) => name);
  /** The `after` of each page up to this one. */
  const [trail, setTrail] = useState<number[]>([]);
  const [fault, setFault] = useState("");
  const query = { ...queryOf(selection), platforms: focus.platform };
  const report = useReport("measurements", {
    ...query,
    status,
    order,
    limit: pageSize,
    after: trail.at(-1),
  });
  const { total = 0, next = null, measurements = [] } = report.data ?? {};
  const filter = (name: string) => (value: string) => {
    setTrail([]);
    change({ [name]: value }, true);
  };
  const statuses = Object.keys(focus.counts).map((name): Choice => [name, statusText(name)]);
  const start = trail.length * pageSize;
  return (
    <Card
      title={`Measurements on ${focus.platform}`}
      controls={
        <>
          <Select
            label="Status"
            value={status}
            choices={[["", "Any"], ...statuses]}
            onChange={filter("status")}
          />
          <Select label="Order" value={order} choices={orders} onChange={filter("order")} />
        </>
      }
      csv={() =>
        measurements.map(({ id, status: outcome, time_ns, settings, message, metrics }) => ({
          ...{ id, status: outcome, time_ns, settings: settingsText(settings), message },
          ...metrics,
        }))
      }
    >
      <div class="paged">
        <Loaded report={report}>
          {(page) => (
            <Table
              rows={page.measurements}
              columns={columnsOf(page, varied.length > 0 ? varied : undefined)}
            />
          )}
        </Loaded>
      </div>
      <div class="pager">
        <button aria-disabled={start === 0} onClick={() => setTrail(trail.slice(0, -1))}>
          Previous
        </button>
        <button aria-disabled={next === null} onClick={() => next && setTrail([...trail, next])}>
          Next
        </button>
        <span class="note">
          {measurements.length > 0 &&
            `${countText(start + 1)} to ${countText(start + measurements.length)} of ${countText(total)}`}
        </span>
        <button
          class="quiet"
          onClick={() => void saveAll(query).catch((error: Error) => setFault(error.message))}
        >
          All as CSV
        </button>
      </div>
      <Fault text={fault} />
    </Card>
  );
}
