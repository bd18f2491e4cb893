import type { VNode } from "preact";
import { linkTo } from "../address";
import type { HistoryReport } from "../api/types";
import { useReport } from "../api/use_report";
import { legendOf, seriesColours } from "../colours";
import { byName, dateText, settingsText, timeText, timeUnit } from "../format";
import { Loaded } from "../parts/card";
import { Chart, type Drawing } from "../parts/chart";
import { Plot } from "../parts/plot";
import { type Selection, optionsOf, queryOf } from "../selection";

interface HistoryProps {
  selection: Selection;
  /** The platform that keeps its colour among many. */
  marked: string | undefined;
}

function HistoryChart({
  history,
  selection,
  marked,
}: HistoryProps & { history: HistoryReport }): VNode {
  const rows = history.versions.flatMap(({ version, submitted_at, bests }) =>
    bests.map(({ platform, time_ns, time_interval_ns: interval, settings }) => ({
      ...{ version: version.slice(0, 8), submitted_at, platform, time_ns },
      ...{ low_ns: interval?.low, high_ns: interval?.high, settings: settingsText(settings) },
    })),
  );
  type Row = (typeof rows)[0];
  const names = [...new Set(rows.map(({ platform }) => platform))].sort(byName);
  const colour = seriesColours(names, marked);
  const [unit, nanoseconds] = timeUnit(Math.max(...rows.map(({ time_ns }) => time_ns ?? 0)));
  const inUnit = (key: "time_ns" | "low_ns" | "high_ns") => (row: Row) =>
    (row[key] ?? NaN) / nanoseconds;
  const at = { x: "version", y: inUnit("time_ns") };
  const stroke = ({ platform }: Row): string => colour(platform);
  const versions = history.versions.map(({ version }) => version.slice(0, 8));
  const draw: Drawing = (width) => ({
    height: 280,
    width: Math.max(width, 80 + 22 * versions.length),
    marginBottom: 80,
    x: { type: "point", domain: versions, label: "Version, oldest first", tickRotate: -35 },
    y: { label: `Best time (${unit})`, zero: true, grid: true, nice: true },
    color: { type: "identity" },
    marks: [
      Plot.line(rows, { ...at, z: "platform", stroke }),
      Plot.ruleX(rows, {
        ...{ x: "version", y1: inUnit("low_ns"), y2: inUnit("high_ns"), stroke },
        ...{ strokeWidth: 8, strokeOpacity: 0.4 },
      }),
      Plot.dot(rows, {
        ...at,
        fill: stroke,
        r: 4,
        href: ({ version, platform: focus }: Row) =>
          linkTo("kernel", {
            ...optionsOf(selection),
            kernel: `${history.kernel}@${version}`,
            focus,
          }),
        title: (row: Row) =>
          `${row.platform}\n${timeText(row.time_ns)} (${timeText(row.low_ns)} to ` +
          `${timeText(row.high_ns)})\nsubmitted ${dateText(row.submitted_at)}\n${row.settings}`,
      }),
    ],
  });
  return (
    <Chart
      title="History"
      note="Each version's best for this problem, whatever the limits, with the 95% interval of its time. Versions were timed apart. Click a point to open its version."
      legend={legendOf(names, colour)}
      draw={draw}
      csv={() => rows}
    />
  );
}

export function History(props: HistoryProps): VNode | null {
  const versions = props.selection.entry?.versions.filter((version) => version !== "imported");
  const several = (versions?.length ?? 0) > 1;
  const report = useReport("history", several ? queryOf(props.selection) : null);
  return several ? (
    <Loaded report={report}>{(history) => <HistoryChart {...props} history={history} />}</Loaded>
  ) : null;
}
