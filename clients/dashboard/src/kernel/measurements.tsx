import type { VNode } from "preact";
import { type Query, send, target } from "../api/client";
import type { Measurement, MeasurementsReport } from "../api/types";
import { useReport } from "../api/use_report";
import { save } from "../download";
import { absent, countText, own, settingsText, statusText, timeText } from "../format";
import { Card, Loaded } from "../parts/card";
import { type Choice, Select } from "../parts/fields";
import { Badge, type Column, SettingsList, Table } from "../parts/table";
import { change, useAddress } from "../address";
import type { FocusProps } from "./bests";
import { errorLine } from "./failures";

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
    { heading: "Time", kind: "number", cell: ({ time_ns }) => timeText(time_ns, 4) },
    { heading: "Samples", kind: "number", cell: ({ samples_ns }) => samples_ns.length },
    ...counters.map(counter),
    { heading: only ? "Settings, where they differ" : "Settings", kind: "prose", cell: details },
  ];
}

/** Not a link, which could not carry the token. */
async function saveAll(title: string, query: Query): Promise<void> {
  const response = await send(target("export", { ...query, format: "csv" }));
  save(title, "csv", "text/csv", await response.text());
}

export function Measurements({ query, focus }: FocusProps & { query: Query }): VNode {
  const { options } = useAddress();
  const status = options.get("status") ?? "";
  const order = options.get("order") ?? "time";
  const page = Number(/^[1-9]\d{0,9}$/.exec(options.get("page") ?? "")?.[0] ?? 1);
  const chosen = { ...query, platforms: focus.platform, status };
  const question = { ...chosen, order, limit: pageSize, skip: (page - 1) * pageSize };
  const report = useReport("measurements", question, { keeps: true });
  const { total = 0, measurements = [] } = report.data ?? {};
  const pages = Math.ceil(total / pageSize);
  const filter = (name: string) => (value: string) =>
    change({ [name]: value, page: undefined }, true);
  const turn = (label: string, to: number): VNode => {
    const exists = to >= 1 && to <= pages;
    return (
      <button aria-disabled={!exists} onClick={() => exists && change({ page: `${to}` }, true)}>
        {label}
      </button>
    );
  };
  const statuses = Object.keys(focus.counts).map((name): Choice => [name, statusText(name)]);
  const start = Number(report.query?.skip);
  return (
    <Card
      onSaveAll={(title) => saveAll(title, chosen)}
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
          {(listed) => (
            <Table
              rows={listed.measurements}
              columns={columnsOf(listed, focus.varied.length > 0 ? focus.varied : undefined)}
              empty={
                total > 0
                  ? `There is no page ${page}: the last is ${pages}.`
                  : "No measurement here has this status and is within the limits."
              }
            />
          )}
        </Loaded>
      </div>
      <div class="pager">
        {turn("Previous", Math.min(page - 1, pages))}
        {turn("Next", page + 1)}
        <span class="note">
          {measurements.length > 0 &&
            `${countText(start + 1)} to ${countText(start + measurements.length)} of ${countText(total)}`}
        </span>
      </div>
    </Card>
  );
}
