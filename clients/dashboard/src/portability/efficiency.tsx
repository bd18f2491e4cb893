import type { VNode } from "preact";
import type { Efficiency, ImplementationScore } from "../api/types";
import { useReport } from "../api/use_report";
import { seriesColours } from "../colours";
import type { CsvRow } from "../download";
import { byName, efficiencyText, own } from "../format";
import { Card, Loaded } from "../parts/card";
import { type Choice, Select, TextField } from "../parts/fields";
import { type Column, EfficiencyMark, Table } from "../parts/table";
import { change, useAddress } from "../address";
import type { Selection } from "../selection";
import { Cascade } from "./cascade";

const baselines: Choice[] = [
  ["best", "The fastest implementation"],
  ["known", "The fastest known, of any version"],
  ["roofline", "The measured roofline"],
  ["peak", "Stated peaks"],
];

function Scores({ report }: { report: Efficiency }): VNode {
  const device = (name: string): Column<ImplementationScore> => ({
    heading: name,
    kind: "number",
    cell: ({ efficiency }) => <EfficiencyMark value={own(efficiency, name)} />,
  });
  return (
    <>
      <Table
        rows={[...report.implementations].sort((a, b) => b.score - a.score)}
        columns={[
          { heading: "Implementation", cell: ({ name }) => name },
          { heading: "Score", kind: "number", cell: ({ score }) => <b>{efficiencyText(score)}</b> },
          { heading: "Harmonic", kind: "number", cell: ({ harmonic }) => efficiencyText(harmonic) },
          {
            heading: "Devices",
            kind: "number",
            cell: ({ coverage }) => `${coverage.supported} of ${coverage.platforms}`,
          },
          ...[...report.platforms].sort(byName).map(device),
        ]}
      />
      <p class="note">
        Baseline: {report.baseline}.
        {report.without_baseline.length > 0 &&
          ` It has no value on ${report.without_baseline.join(", ")}.`}
      </p>
    </>
  );
}

function csvOf({ implementations }: Efficiency): CsvRow[] {
  return implementations.flatMap(({ name, score, harmonic, efficiency }) =>
    Object.entries(efficiency).map(([device, value]) => ({
      ...{ implementation: name, score, harmonic },
      ...{ device, efficiency: value },
    })),
  );
}

function ImplementationCascade({ report }: { report: Efficiency }): VNode {
  const colour = seriesColours(report.implementations.map(({ name }) => name));
  return (
    <Cascade
      title="Cascade of implementations"
      note="A line falls to 0 at the devices that its implementation does not support."
      series={report.implementations.map(({ name, efficiency }) => ({
        name,
        efficiency,
        colour: colour(name),
      }))}
    />
  );
}

export function Efficiencies({ selection }: { selection: Selection }): VNode {
  const { options } = useAddress();
  const baseline = options.get("baseline") ?? "best";
  const architectural = baseline === "roofline" || baseline === "peak";
  const work = (architectural && options.get("work")) || "";
  const peaks = (baseline === "peak" && options.get("peaks")) || "";
  const about = {
    application: selection.entry?.name ?? selection.kernel,
    problem: selection.problem,
    platforms: selection.platforms.join(","),
  };
  const plain = useReport("efficiency", about);
  const asked = baseline !== "best" && (baseline !== "peak" || peaks !== "");
  const chosen = useReport("efficiency", asked ? { ...about, baseline, work, peaks } : null);
  const report = baseline === "best" ? plain : chosen;
  const { data } = report;
  const names = plain.data?.implementations.map(({ name }) => name) ?? [];
  const example = `${plain.data?.platforms[0] ?? "DEVICE"}:bandwidth=200,fp32=1800; …`;
  const trivial = baseline === "best" && names.length === 1;
  const set = (name: string) => (value: string) => change({ [name]: value }, true);
  return (
    <>
      <Card
        title={architectural ? "Architectural efficiency" : "Application efficiency"}
        note={
          trivial
            ? "With one implementation, this baseline is itself. Choose a roofline or peaks, or add a kernel with the same application."
            : "Each implementation of the application, tuned, on each chosen platform's device that has results."
        }
        csv={data && (() => csvOf(data))}
      >
        <div class="bar">
          <Select
            label="Baseline"
            value={baseline}
            choices={[...baselines, ...names]}
            onChange={set("baseline")}
          />
          {baseline === "peak" && (
            <TextField
              label="Peaks, in GB/s and GFLOP/s"
              value={peaks}
              example={example}
              onChange={set("peaks")}
            />
          )}
          {architectural && (
            <TextField
              label="Work of one call, if not declared"
              value={work}
              example="bytes=2e8,fp32=1.4e11"
              onChange={set("work")}
            />
          )}
        </div>
        {(asked || baseline === "best") && (
          <Loaded report={report}>{(scores) => <Scores report={scores} />}</Loaded>
        )}
      </Card>
      {data && !trivial && data.platforms.length > 1 && <ImplementationCascade report={data} />}
    </>
  );
}
