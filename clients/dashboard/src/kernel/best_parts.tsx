// What only some bests have: an application's regions, and a front of time against energy.
import type { VNode } from "preact";
import { linkTo } from "../address";
import type { Reports } from "../api/types";
import { useReport } from "../api/use_report";
import * as format from "../format";
import { Card, Loaded } from "../parts/card";
import { Chart, type Drawing } from "../parts/chart";
import { Plot } from "../parts/plot";
import { SettingsList, Table } from "../parts/table";
import { type Selection, queryOf } from "../selection";
import type { FocusProps } from "./bests";

type FrontPoint = Reports["best"]["front"][0];
type ApplicationReport = NonNullable<Reports["best"]["application"]>;
type RegionReport = ApplicationReport["regions"][0];

function Front({ front, platform }: { front: FrontPoint[]; platform: string }): VNode {
  const rows = front.map((point) => ({ ...point, settings: format.settingsText(point.settings) }));
  type Row = (typeof rows)[0];
  const at = {
    x: ({ time_ns }: Row) => 100 * (time_ns / (front[0]?.time_ns ?? NaN) - 1),
    y: ({ energy_j }: Row) => 100 * (1 - energy_j / (front[0]?.energy_j ?? NaN)),
  };
  const draw: Drawing = (width) => ({
    height: 280,
    width,
    x: { label: "More time than the fastest (%)", inset: 8, grid: true, nice: true },
    y: { label: "Energy saved (%)", inset: 8, grid: true, nice: true },
    marks: [
      Plot.line(rows, { ...at, curve: "step-after" }),
      Plot.dot(rows, {
        ...{ ...at, r: 4, fill: "currentColor" },
        title: (row: Row) =>
          `${format.timeText(row.time_ns)}, ${row.energy_j.toPrecision(3)} J\n${row.settings}`,
      }),
    ],
  });
  return (
    <Chart
      title="Time and energy"
      note={`On ${platform}, no measured settings beat one of these in both time and energy.`}
      draw={draw}
      csv={() => rows}
    />
  );
}

function launchOf({ changed, settings, reason }: RegionReport): VNode | string {
  return changed ? (
    <SettingsList settings={settings} />
  ) : reason ? (
    `Left alone: ${reason}`
  ) : (
    "Default"
  );
}

function Regions({ report, platform }: { report: ApplicationReport; platform: string }): VNode {
  const name = ({ kernel, version, problem }: RegionReport): VNode | string =>
    version ? (
      <a href={linkTo("kernel", { kernel, problem: format.problemText(problem), focus: platform })}>
        {kernel}
      </a>
    ) : (
      kernel
    );
  return (
    <Card title="Regions" note={`On ${platform}, ${report.verdict}.`}>
      <Table
        rows={report.regions}
        columns={[
          { heading: "Region", kind: "prose", cell: name },
          { heading: "Time", kind: "number", cell: (row) => format.percentText(row.share) },
          { heading: "Calls", kind: "number", cell: (row) => format.countText(row.calls) },
          { heading: "Launch", kind: "prose", cell: launchOf },
          { heading: "Gain", kind: "number", cell: (row) => format.gainText(row.gain) },
        ]}
      />
    </Card>
  );
}

export function BestParts({
  selection,
  focus,
}: FocusProps & { selection: Selection }): VNode | null {
  const { platform, best } = focus;
  const mayHave =
    best && !best.limited && ("power_w" in best.metrics || "launches" in best.settings);
  const report = useReport(
    "best",
    mayHave ? { ...queryOf(selection), platforms: "", platform } : null,
  );
  return mayHave ? (
    <Loaded report={report}>
      {({ application, front }) => (
        <>
          {application && <Regions report={application} platform={platform} />}
          {front.length > 0 && <Front front={front} platform={platform} />}
        </>
      )}
    </Loaded>
  ) : null;
}
